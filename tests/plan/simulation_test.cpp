#include <numbers>

#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

Fit simulate(const std::string& text, const Options& options = {}) {
  Fit result = fit(text, options);
  CHECK(result.method == Method::exact);
  CHECK(mentions({result.reason}, "simulated forward"));
  return result;
}

const std::string hierarchy = "m ~ normal(1, 2)\nt ~ half_normal(1)\nx[1..3] ~ normal(m, t)\n";

TEST_CASE("a hierarchy has its moments, from 100,000 draws of a scalar") {
  const Fit result = simulate(hierarchy + "report gap = (x[1] - x[2])^2\nreport product = x[1] * x[3]");
  check_mean(result, "gap", 2);
  check_mean(result, "product", 5);
  CHECK(result.quantity("gap").mcse == doctest::Approx(result.quantity("gap").sd / std::sqrt(1e5)));
  CHECK(result.log_evidence == 0);
}

TEST_CASE("vectors, matrices and counts are drawn given their parents") {
  const Fit result = simulate(
      "S ~ wishart(5, [[2, 1], [1, 3]])\nv ~ mv_normal([1, 0], S)\nm ~ exponential(1)\n"
      "o[1..3] ~ ordered(uniform(m, m + 1))\nw ~ dirichlet([1, 2, 3])\nz ~ categorical(w)\nk ~ poisson(z * "
      "m)\n"
      "report cross = v[1] * v[2]",
      {.keep = {"cross", "o", "k"}});
  check_mean(result, "cross", 5);
  check_mean(result, "o[1]", 1.25);
  check_mean(result, "k", 14.0 / 6);
}

TEST_CASE("loops that refer to their earlier elements") {
  const auto last = [](const std::string& first, const std::string& next, const std::string& report,
                       int length = 5) {
    return simulate("unrelated ~ cauchy(0, 1)\nx[1] ~ " + first + "\nfor t in 2.." + std::to_string(length) +
                        " {\n  x[t] ~ " + next + "\n}\nreport r = " + report,
                    {.keep = {"r"}});
  };
  check_mean(last("normal(0, 1)", "student_t(6, x[t-1], 2)", "x[5]^2"), "r", 1 + 4 * 4 * 1.5);
  check_mean(last("normal(0, 1)", "normal(0, var = 1 + 0.25 * x[t-1]^2)", "x[5]^2"), "r", 1.33203125);
  check_mean(last("categorical([1, 0])", "categorical([[0.9, 0.1], [0.3, 0.7]][x[t-1]])", "x[5] == 1"), "r",
             0.75 + 0.25 * std::pow(0.6, 4));
  check_mean(last("mv_normal(zeros(2), identity(2))", "mv_student_t(6, x[t-1], [[1, 0.5], [0.5, 2]])",
                  "x[5, 1] * x[5, 2]"),
             "r", 4 * 0.5 * 1.5);
  check_mean(last("poisson(3)", "poisson(2 * x[t-1])", "x[2] == 0", 2), "r", std::exp(3 * std::expm1(-2)));
  check_mean(last("binomial(1000, 0.5)", "binomial(x[t-1], 0.9)", "(x[2] - 450)^2", 2), "r",
             1000 * 0.45 * 0.55);
  check_mean(last("uniform(0, 1)", "uniform(0, x[t-1])", "x[5]"), "r", 1.0 / 32);
}

TEST_CASE("draws outside an argument's domain are made again") {
  const Fit result = simulate("s ~ normal(0, 1)\nx ~ cauchy(0, s)");
  check_mean(result, "s", std::sqrt(2 / std::numbers::pi));
  CHECK(mentions(result.notes, "drawn again"));
  CHECK(std::isnan(result.quantity("x").mean));
  CHECK(std::isnan(result.log_evidence));
  CHECK_FALSE(fit("t ~ gamma(0.001, 0.001)\nx ~ laplace(0, t)").trusted);
}

TEST_CASE("threads do not change a simulation") {
  const Fit one = simulate(hierarchy, {.threads = 1, .draw_exact = true});
  const Fit three = simulate(hierarchy, {.threads = 3, .draw_exact = true});
  CHECK(one.quantity("x[2]").mean == three.quantity("x[2]").mean);
  CHECK(one.draws.columns.back().values == three.draws.columns.back().values);
}

TEST_CASE("a prior of unknown mass is sampled, and an improper one is refused") {
  const Fit result = fit("m ~ uniform(0, 1)\nx ~ flat(lower = 0, upper = m)");
  CHECK(result.method == Method::nuts);
  check_mean(result, "m", 2.0 / 3);
  CHECK_THROWS_WITH_AS(fit("m ~ flat()\nx ~ normal(m, 1)"),
                       "m.bm:1:1: the prior of m is improper, and the model observes no data", Error);
}

}  // namespace
}  // namespace bmi::test
