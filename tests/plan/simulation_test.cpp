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
  CHECK(result.method != Method::exact);
  check_mean(result, "m", 2.0 / 3);
  CHECK_THROWS_WITH_AS(fit("m ~ flat()\nx ~ normal(m, 1)"),
                       "m.bm:1:1: the prior of m is improper, and the model observes no data", Error);
}

TEST_CASE("an index out of range has probability zero") {
  // The weights of 1, 2 and 3 are as 2, 2 and 4/3.
  const Fit result = simulate("z ~ poisson(2)\ndata m = [1, 2, 3]\nx ~ normal(m[z], 1)");
  check_mean(result, "z", 1.875);
  check_mean(result, "x", 1.875);
  CHECK(mentions(result.notes, "out of range"));
}

TEST_CASE("an event that was never drawn is not passed off as impossible") {
  CHECK(mentions(simulate(hierarchy + "report r = x[1] > 1000").notes, "same value of r"));
  CHECK_FALSE(mentions(simulate(hierarchy + "report r = x[1] > 1").notes, "same value"));
}

TEST_CASE("a rare event is not mistaken for a heavy tail") {
  const Fit result = fit("x ~ normal(0, 1)\ny ~ normal(0, 1)\nreport rare = x * y > 9");
  CHECK(result.quantity("rare").mean > 0);
  CHECK(result.warnings.empty());
}

TEST_CASE("bounded priors of greatest entropy have their moments") {
  const std::string unrelated = "unrelated ~ cauchy(0, 1)\n";
  const Fit result = simulate(
      unrelated +
      "a ~ maxent(mean = 2, lower = 0, upper = 3)\nb ~ maxent(mean = 2, upper = 3)\n"
      "c[1..4] ~ maxent(mean = 2, sd = [0.3, 1, 1.3, 1.7], lower = 0, upper = 3.5)\nreport v = (c - 2)^2");
  check_mean(result, "a", 2);
  check_mean(result, "b", 2);
  int element = 0;
  for (const double sd : {0.3, 1.0, 1.3, 1.7}) {
    const std::string index = "[" + std::to_string(++element) + "]";
    check_mean(result, "c" + index, 2);
    check_mean(result, "v" + index, sd * sd);
  }
}

TEST_CASE("a truncated prior is drawn from, whether or not its batch shares the bounds") {
  const Fit result = simulate(
      "unrelated ~ cauchy(0, 1)\na ~ truncated(laplace(0, 1), lower = 1)\nb[1..2] ~ truncated(laplace(0, 1), "
      "lower = [0, 1.5])\n"
      "c ~ truncated(laplace(0, 1), lower = 4)");
  check_mean(result, "a", 2);
  check_mean(result, "b[1]", 1);
  check_mean(result, "b[2]", 2.5);
  check_mean(result, "c", 5);
}

TEST_CASE("a closed form draws only what a report reads, and stops at the time limit") {
  const std::string levels = "p[1..1000] ~ beta(2, 1)\nreport two = p[3] * p[700]\nreport top = max(p)";
  const Fit few = fit(levels, {.keep = {"two"}});
  check_mean(few, "two", 4.0 / 9);
  CHECK(mentions(few.notes, "100000 independent"));

  Options hurried{.keep = {"top"}};
  hurried.max_seconds = 1e-9;
  const Fit all = fit(levels, hurried);
  check_mean(all, "top", 2000.0 / 2001);
  CHECK(mentions(all.notes, "time limit"));
}

TEST_CASE("a simulated sd is given only if it exists") {
  const Fit result =
      fit("w ~ inv_gamma(2, 1)\nv ~ normal(w, 1)\nz ~ normal(0, sqrt(w))\nnu ~ uniform(1.8, 2)\n"
          "x ~ student_t(nu, 0, 1)\nt ~ student_t(nu + 1, 0, 1)\nu ~ lognormal(0, nu / 2)");
  for (const char* name : {"w", "v", "x"}) {
    CAPTURE(name);
    CHECK(std::isfinite(result.quantity(name).mean));
    CHECK(std::isnan(result.quantity(name).sd));
  }
  for (const char* name : {"z", "t", "u"}) check_mean(result, name, *name == 'u' ? 1.5715 : 0);
}

}  // namespace
}  // namespace bmi::test
