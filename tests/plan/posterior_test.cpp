#include <numbers>

#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

TEST_CASE("both samplers recover conjugate posteriors") {
  const std::string text =
      "data k = 4\ndata n = [2, 0, 7]\ndata counts = [5, 0, 2]\n"
      "p ~ beta(2, 3)\nk ~ binomial(14, p)\n"
      "rate ~ gamma(3, 2)\nn ~ poisson(rate)\n"
      "w ~ dirichlet([1, 1, 1])\ncounts ~ multinomial(w)\n"
      "report second = rate^2";
  for (const Method method : {Method::nuts, Method::mh}) {
    const Fit result = fit_by_chains(text, {.method = method});
    CHECK(result.method == method);
    check_mean(result, "p", 6.0 / 19);
    check_mean(result, "rate", 12.0 / 5);
    check_mean(result, "second", 12.0 * 13 / 25);
    check_mean(result, "w[1]", 0.6);
    check_mean(result, "w[2]", 0.1);
  }
}

TEST_CASE("a model with no likelihood gives its prior's moments") {
  const Fit result = fit_by_chains(
      "R ~ lkj(3, 2)\nW ~ wishart(5, [[2, 1], [1, 3]])\nx[1..3] ~ ordered(uniform(0, 1))\nreport r2 = "
      "R[3, 2]^2",
      {.method = Method::nuts});
  CHECK(result.prior_only);
  check_mean(result, "r2", 1.0 / 6);  // 1 / (2 eta + size - 1)
  check_mean(result, "W[1,2]", 5);
  check_mean(result, "W[2,2]", 15);
  check_mean(result, "x[1]", 0.25);
  CHECK(result.quantity("R[2,2]").sd == 0);
}

TEST_CASE("a bound that the data set gives the Pareto posterior") {
  const Fit result = fit_by_chains("data y = [212, 655, 734, 401]\ntop ~ pareto(1, 2)\ny ~ uniform(0, top)",
                                   {.method = Method::nuts});
  check_mean(result, "top", 734 * 6.0 / 5);
}

TEST_CASE("Neal's funnel is sampled into its neck, but not without centring") {
  const std::string text = "v ~ normal(0, 3)\nx[1..9] ~ normal(0, exp(v / 2))\nreport neck = v < -3";
  const Fit result = fit_by_chains(text, {.method = Method::nuts, .no_rewrite = {"integrating"}});
  check_mean(result, "neck", 0.5 * std::erfc(1 / std::numbers::sqrt2));
  CHECK(mentions(result.notes, "centring"));

  const Fit plain =
      fit_by_chains(text, {.method = Method::nuts, .draws = 1000, .no_rewrite = {"integrating", "centring"}});
  CHECK(!mentions(plain.notes, "centring"));
  CHECK(!plain.trusted);
}

TEST_CASE("a long vector is centred only if its prior outweighs its data") {
  const auto with_noise = [](const std::string& sd) {
    return fit(
        "data y = [1.2, -0.4, 0.3, 2.1, -1.5, 0.8, -0.9, 0.1, 1.7, -2.2, 0.6, -0.3]\n"
        "s ~ half_normal(1)\n"
        "for i in 1..12, j in 1..12 { K[i, j] = s^2 * exp(-2 * abs(i - j)) }\n"
        "f ~ mv_normal(zeros(12), K)\n"
        "y ~ student_t(30, f, " +
        sd + ")");
  };
  const Fit precise = with_noise("0.05");
  CHECK(!mentions(precise.notes, "centring"));
  check_mean(precise, "f[2]", -0.4);

  // The data say nothing, so s keeps the mean of its prior.
  const Fit vague = with_noise("1000");
  CHECK(mentions(vague.notes, "centring"));
  check_mean(vague, "s", std::sqrt(2 / std::numbers::pi));
}

TEST_CASE("a hierarchy of mixed precision agrees with quadrature") {
  const double y[] = {0.31, 0.24, 0.38, 9, -6};
  const double se[] = {0.05, 0.08, 0.06, 12, 9};
  double mass = 0;
  double log_tau = 0;
  double first = 0;
  for (double v = -15; v < 10; v += 0.01) {
    const double tau2 = std::exp(2 * v);
    double weight = std::exp(-v * v / 8);
    for (int i = 0; i < 5; ++i) {
      const double variance = tau2 + se[i] * se[i];
      weight *= std::exp(-0.5 * std::pow(y[i] - 0.3, 2) / variance) / std::sqrt(variance);
    }
    mass += weight;
    log_tau += weight * v;
    first += weight * (0.3 + (y[1] - 0.3) * tau2 / (tau2 + se[1] * se[1]));
  }
  const std::string text =
      "data y = [0.31, 0.24, 0.38, 9, -6]\ndata se = [0.05, 0.08, 0.06, 12, 9]\ntau ~ lognormal(0, 2)\n"
      "theta[1..5] ~ normal(0.3, tau)\ny ~ normal(theta, se)\nreport v = log(tau)";
  for (const char* off : {"centring", "integrating"}) {
    const Fit result = fit_by_chains(text, {.no_rewrite = {off}});
    check_mean(result, "v", log_tau / mass);
    check_mean(result, "theta[2]", first / mass);
    CHECK(result.draws.per_chain == 1000);
  }
}

TEST_CASE("a density that jumps is sampled by Metropolis-Hastings") {
  const Fit result = fit_by_chains("x ~ uniform(0, 2)\nfactor log(3) * (x > 1)\nreport high = x > 1");
  CHECK(result.method == Method::mh);
  CHECK(result.reason.find("line 2 jumps") != std::string::npos);
  check_mean(result, "high", 0.75);
}

TEST_CASE("meeting a wall is not a divergence") {
  const Fit result = fit_by_chains("a ~ normal(0, 1)\nb ~ normal(0, 1)\nfactor log(a < b)");
  CHECK(result.method == Method::nuts);
  check_mean(result, "b", std::numbers::inv_sqrtpi);
  CHECK(mentions(result.notes, "the density is zero"));
}

TEST_CASE("a model with no parameters has exact reports, and its likelihood for evidence") {
  const Fit result =
      fit_by_chains("data y = [1, 2]\ny ~ normal(0, 1)\nreport k = sum(y)", {.method = Method::nuts});
  CHECK(result.method == Method::exact);
  CHECK(result.quantity("k").mean == 3);
  CHECK(result.log_evidence == doctest::Approx(-2.5 - std::log(2 * std::numbers::pi)));
}

TEST_CASE("a closed form is exact, and takes only what it lacks from draws") {
  const std::string text = "data k = 4\np ~ beta(2, 3)\nk ~ binomial(14, p)\nreport spread = p * (1 - p)";
  const Fit result = fit_by_chains(text);
  CHECK(result.method == Method::exact);
  CHECK(result.quantity("p").mean == doctest::Approx(6.0 / 19).epsilon(1e-12));
  CHECK(result.quantity("p").mcse == 0);
  CHECK(result.quantity("spread").mcse > 0);
  check_mean(result, "spread", 6.0 * 13 / (19 * 20));
  CHECK(result.draws.columns.empty());

  const Fit drawn = fit_by_chains(text, {.chains = 2, .draws = 50, .draw_exact = true});
  REQUIRE(drawn.draws.columns.size() == 2);
  REQUIRE(drawn.draws.columns[0].values.size() == 100);
  const double p = drawn.draws.columns[0].values[77];
  CHECK(drawn.draws.columns[1].values[77] == doctest::Approx(p * (1 - p)));

  CHECK_THROWS_WITH(fit_by_chains(robust_mean, {.method = Method::exact}),
                    doctest::Contains("no closed form"));
}

TEST_CASE("threads do not change the result") {
  for (const std::string& text : {robust_mean + "z[1..20] ~ normal(mu, s)", robust_mean + "factor mu > 2",
                                  std::string("p ~ beta(2, 3)\nreport q = sin(9 * p)")}) {
    const Fit one = fit_by_chains(text, {.threads = 1, .draw_exact = true});
    for (const int threads : {2, 8}) {
      const Fit many = fit_by_chains(text, {.threads = threads, .draw_exact = true});
      CHECK(std::ranges::equal(one.draws.columns, many.draws.columns, {}, &Draws::Column::values,
                               &Draws::Column::values));
      CHECK(std::ranges::equal(one.quantities, many.quantities, {}, &Quantity::mean, &Quantity::mean));
    }
  }
}

}  // namespace
}  // namespace bmi::test
