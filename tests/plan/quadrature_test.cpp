#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

/// Every mean agrees with that of NUTS on the model as it is written.
void check_against_chains(const std::string& text, const std::string& rewrite) {
  INFO(text);
  const Fit plain =
      fit(text, {.method = Method::nuts, .no_rewrite = {"all"}, .nuts = {.target_accept = 0.95}});
  const Fit result = fit(text);
  CHECK(result.method == Method::quadrature);
  CHECK(mentions(result.notes, rewrite));
  CHECK_FALSE(mentions(plain.notes, rewrite));
  for (const Quantity& quantity : result.quantities) {
    const Quantity& other = plain.quantity(quantity.name);
    INFO(quantity.name);
    CHECK(std::abs(quantity.mean - other.mean) < 4 * std::hypot(quantity.mcse, other.mcse));
    CHECK(quantity.sd == doctest::Approx(other.sd).scale(0).epsilon(0.15));
  }
}

std::string groups(const std::string& outcomes, const std::string& prior_of_mean) {
  return "data y = " + outcomes + "\nmu ~ " + prior_of_mean +
         "\ntau ~ flat(lower = 0)\ntheta[rows(y)] ~ normal(mu, tau)\ny ~ normal(theta, 1)\nreport log_tau = "
         "log(tau)";
}

TEST_CASE("quadrature is chosen for two dimensions, unless chains are asked for or tuned") {
  CHECK(fit(robust_mean).method == Method::quadrature);
  CHECK(fit(robust_mean, {.method = Method::nuts}).method == Method::nuts);
  CHECK(fit(robust_mean, {.method = Method::mh}).method == Method::mh);
  CHECK(fit(robust_mean, {.warmup = 200}).method != Method::quadrature);
  CHECK(fit(robust_mean, {.nuts = {.target_accept = 0.9}}).method == Method::nuts);

  const std::string larger = robust_mean + "z ~ logistic(mu, s)";
  CHECK(fit(larger).reason.find("uadrature") == std::string::npos);
  CHECK_THROWS_WITH(fit(larger, {.method = Method::quadrature}), doctest::Contains("one or two continuous"));
}

TEST_CASE("quadrature gives the draws and the evidence of a closed form, on any number of threads") {
  const std::string text =
      "data y = [1.2, 2.9, 2.2, 1.7]\nv ~ inv_gamma(5, 4)\nmu ~ normal(1, 2 * sqrt(v))\ny ~ normal(mu, "
      "sqrt(v))";
  const Fit exact = fit(text);
  REQUIRE(exact.method == Method::exact);
  for (const std::vector<std::string>& off : {std::vector<std::string>{}, {"all"}}) {
    const Fit result =
        fit(text, {.method = Method::quadrature, .draws = 10'000, .threads = 1, .no_rewrite = off});
    for (const Quantity& quantity : exact.quantities) check_mean(result, quantity.name, quantity.mean);
    CHECK(std::abs(result.log_evidence - exact.log_evidence) < 4 * result.log_evidence_error);
    const Fit threaded =
        fit(text, {.method = Method::quadrature, .draws = 10'000, .threads = 3, .no_rewrite = off});
    CHECK(threaded.draws.columns[1].values == result.draws.columns[1].values);
  }
}

TEST_CASE("layers that were integrated out come back with their whole uncertainty") {
  const std::string parents = "a ~ gamma(9, 3)\nb ~ gamma(8, 2)\n";
  check_against_chains(parents + "data y = [3, 4, 0, 9]\np[1..4] ~ beta(a, b)\ny ~ binomial(12, p)",
                       "conjugating");
  check_against_chains(parents + "data y = [3, 4, 0, 9]\nr[1..4] ~ gamma(a, b)\ny ~ poisson(2 * r)",
                       "conjugating");
  check_against_chains(parents + "data y = [3, 0, 9]\np ~ dirichlet([a, b, 2])\ny ~ multinomial(p)",
                       "conjugating");
  check_against_chains(parents + "data y = [3, 4, 1]\nv[1..3] ~ inv_gamma(a + 9, b)\ny ~ normal(0, sqrt(v))",
                       "conjugating");
  check_against_chains(parents + "data y = [3, 4, 0]\nu[1..3] ~ normal(0, a)\ny ~ normal(u, b)",
                       "integrating");
}

TEST_CASE("a mean or sd that does not exist is left undefined") {
  // With J groups and a flat mean, the density of tau falls as tau^(1 - J); with a proper one, as tau^-J.
  const Fit three = fit(groups("[1, 4, -2]", "flat()"));
  CHECK(three.trusted);
  CHECK(std::isnan(three.log_evidence));
  for (const char* name : {"tau", "mu"}) CHECK(std::isnan(three.quantity(name).mean));
  for (const char* name : {"theta[1]", "log_tau"}) CHECK(std::isfinite(three.quantity(name).sd));

  const Fit anchored = fit(groups("[1, 4, -2]", "normal(0, 10)"));
  CHECK(std::isfinite(anchored.quantity("tau").mean));
  CHECK(std::isnan(anchored.quantity("tau").sd));
  CHECK(std::isfinite(anchored.quantity("mu").sd));

  CHECK(std::isfinite(fit(groups("[1, 4, -2, 3, 0]", "flat()")).quantity("tau").sd));
}

TEST_CASE("when quadrature declines, it says why and the chains run") {
  const Fit result = fit("data y = -1.5\nx ~ normal(0, 0.3)\nz ~ logistic(0, 1)\ny ~ normal(z - x^2, 0.001)",
                         {.chains = 1, .draws = 20});
  CHECK(result.method == Method::nuts);
  CHECK(result.reason.find("Quadrature does not suit") != std::string::npos);
}

TEST_CASE("too few independent draws are not trusted") {
  const Fit result = fit(robust_mean, {.draws = 20});
  CHECK(result.draws.per_chain == 20);
  CHECK_FALSE(result.trusted);
}

TEST_CASE("a needle that nothing points to gets its mass") {
  // A needle at 0.7 that adds a mass m gives a mean of 0.7 m / (1 + m). The masses are from scipy's quad.
  const std::string prior = "x ~ normal(0, 1)\n";
  check_mean(fit(prior + "factor 12 * exp(-((x - 0.7) / 1e-4)^2)"), "x", 0.510468);
  check_mean(fit_by_chains(prior + "factor 12 * exp(-((x - 0.7) / 1e-4)^2)"), "x", 0.510468);
  check_mean(fit(prior + "factor 8 * (abs(x - 0.7) < 5e-4)"), "x", 0.337400);
  check_mean(fit(prior + "z ~ normal(0, 1)\nfactor 12 * exp(-((x - 0.7)^2 + (z + 0.3)^2) / 1e-4)"), "x",
             0.251158);
}

}  // namespace
}  // namespace bmi::test
