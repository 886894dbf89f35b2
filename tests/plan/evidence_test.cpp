#include <numbers>

#include "fitting.hpp"

namespace bmi::test {
namespace {

constexpr EvidenceMethod estimators[] = {EvidenceMethod::bridge, EvidenceMethod::tempering};

void check_evidence(const Fit& result, double expected, double error_of_expected = 0) {
  INFO(result.log_evidence, " ± ", result.log_evidence_error, ", against ", expected);
  CHECK(result.log_evidence_error < 0.06);
  CHECK(std::abs(result.log_evidence - expected) <=
        4 * std::hypot(result.log_evidence_error, error_of_expected));
}

const std::string six_points = "data y = [-3.1, -2.4, -2.9, 2.2, 3.0, 2.7]\nm[1..2] ~ normal(0, 3)\n";

// From tests/benchmarks/evidence_errors.py, which sums over the 64 labellings.
constexpr double six_points_evidence = -11.498437;

TEST_CASE("each estimator agrees with the closed form, whatever the transform") {
  for (const std::string text : {
           "data y = [2, 0, 7]\nrate ~ gamma(3, 2)\ny ~ poisson(rate)",
           "data k = 1\np ~ uniform(0.1, 0.5)\nk ~ binomial(11, p)",
           "data y = [7, 1, 2]\np ~ dirichlet([1, 2, 3])\ny ~ multinomial(p)",
           "data y = [1, 3]\nz[1..2] ~ discrete_uniform(0, 4)\ny ~ normal(z, 2)",
       }) {
    INFO(text);
    const Fit exact = fit(text);
    REQUIRE(exact.method == Method::exact);
    for (const EvidenceMethod method : estimators)
      check_evidence(fit(text, {.evidence_method = method}), exact.log_evidence);
  }
}

TEST_CASE("stated errors match the scatter over seeds") {
  constexpr int seeds = 12;
  const std::string text = "data y = 0\nrate ~ gamma(1, 1)\ny ~ poisson(rate)";
  for (const EvidenceMethod method : estimators) {
    double squares = 0;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      const Fit result = fit(text, {.seed = seed, .evidence_method = method});
      squares += std::pow((result.log_evidence + std::numbers::ln2) / result.log_evidence_error, 2);
    }
    // The 0.1% and 99.9% points of a chi-square with 12 degrees of freedom.
    CHECK(squares > 2.2);
    CHECK(squares < 32.9);
  }
}

TEST_CASE("no rewrite changes the evidence") {
  const std::pair<std::string, std::string> cases[] = {
      {"centring", "data y = [1, 4, 2]\ns ~ gamma(4, 2)\nu[1..3] ~ normal(0.5, s)\ny ~ poisson(exp(u))"},
      {"compressing",
       "x = [sin(i) for i in 1..60]\ndata k = 2\ny = [k * cos(i * i) for i in 1..60]\nb ~ cauchy(0, 1)\n"
       "s ~ gamma(4, 2)\ny ~ normal(b * x, s)"},
      {"conjugating", "data y = [1, 4, 2]\na ~ gamma(4, 2)\nr[1..3] ~ gamma(a, 1.5)\ny ~ poisson(2 * r)"},
      {"conjugating", "data y = [1, 4, 2]\na ~ gamma(4, 2)\np[1..3] ~ beta(a, 3)\ny ~ binomial(7, p)"},
      {"integrating",
       "data y = [1, 4, 2, -1]\ns ~ gamma(4, 2)\nu[1..4] ~ normal(0.5, s)\ny ~ normal(u, 1.5)"},
      {"merging",
       "data k = 2\ny = [round(k * sin(i)^2) for i in 1..400]\na ~ cauchy(0, 1)\ny ~ poisson(exp(a))"},
      {"summing", "data y = [1, 2]\nz ~ binomial(3, 0.4)\nm ~ normal(0, 1)\ny ~ cauchy(z + m, 1)"},
  };
  for (const auto& rewrite_and_text : cases) {
    const std::string& rewrite = rewrite_and_text.first;
    INFO(rewrite);
    const Fit with = fit(rewrite_and_text.second, {.evidence_method = EvidenceMethod::bridge});
    const Fit without =
        fit(rewrite_and_text.second, {.no_rewrite = {"all"}, .evidence_method = EvidenceMethod::bridge});
    CHECK(mentions(with.notes, "'" + rewrite + "'"));
    check_evidence(with, without.log_evidence, without.log_evidence_error);
  }
}

TEST_CASE("the evidence counts every labelling of a mixture") {
  const Fit summed = fit(six_points + "y ~ mixture([0.5, 0.5], normal(m[1], 0.5), normal(m[2], 0.5))",
                         {.evidence_method = EvidenceMethod::bridge});
  check_evidence(summed, six_points_evidence);

  const Fit sampled = fit(six_points + "z[1..6] ~ categorical([0.5, 0.5])\ny ~ normal(m[z], 0.5)",
                          {.chains = 1, .draws = 500, .evidence = true, .no_rewrite = {"all"}});
  CHECK(mentions(sampled.notes, "from tempering"));
  check_evidence(sampled, six_points_evidence);
}

TEST_CASE("tempering takes over from a bridge that a few draws decide") {
  // The tails are far heavier than the bridge's envelope. Only m has a likelihood; scipy's quad gives its
  // mass.
  const Fit result = fit("data y = 0\nx[1..8] ~ cauchy(0, 1)\nm ~ normal(0, 1)\ny ~ logistic(m, 1)",
                         {.method = Method::mh, .chains = 2, .draws = 100, .evidence = true});
  CHECK(mentions(result.notes, "Bridge sampling was tried"));
  CHECK(mentions(result.notes, "from tempering"));
  check_evidence(result, -1.576869);
}

TEST_CASE("asking for the evidence changes no draw, and threads change nothing") {
  const Fit plain = fit(robust_mean, {.method = Method::nuts});
  for (const EvidenceMethod method : estimators) {
    const Fit one = fit(robust_mean, {.method = Method::nuts, .threads = 1, .evidence_method = method});
    const Fit three = fit(robust_mean, {.method = Method::nuts, .threads = 3, .evidence_method = method});
    CHECK(one.log_evidence == three.log_evidence);
    CHECK(one.quantity("mu").mean == plain.quantity("mu").mean);
  }
}

TEST_CASE("a prior that overreaches through any expression leaves no evidence") {
  const std::string start = "data y = 1\ndata m = [1, 2, 3]\nz ~ discrete_uniform(0, 3)\n";
  for (const std::string use :
       {"y ~ binomial(3, z * z / 4)", "y ~ normal(m[z * z + 1], 1)", "y ~ normal(sqrt(z - 1), 1)",
        "a ~ normal(1, 1)\ny ~ poisson(a * a * a + 0.5)"}) {
    INFO(use);
    CHECK(std::isnan(fit(start + use).log_evidence));
    CHECK_THROWS_WITH_AS(fit(start + use, {.evidence = true}), doctest::Contains("no evidence"), Error);
  }
  for (const std::string use : {"y ~ binomial(3, z * (3 - z) / 4 + 0.1)", "y ~ normal(m[z * (3 - z) + 1], 1)",
                                "y ~ normal(if(z < 2, m[z * z + 1], 0), 1)"}) {
    INFO(use);
    CHECK(std::isfinite(fit(start + use).log_evidence));
  }
}

TEST_CASE("an estimator needs chains, and a point estimate has no evidence") {
  CHECK_THROWS_AS(fit(robust_mean, {.method = Method::laplace, .evidence_method = EvidenceMethod::bridge}),
                  Error);
  CHECK_THROWS_AS(fit(robust_mean, {.method = Method::map, .evidence = true}), Error);
}

}  // namespace
}  // namespace bmi::test
