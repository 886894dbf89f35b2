#include <numbers>

#include "base/format.hpp"
#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

Fit mle(const std::string& text) { return fit(text, {.method = Method::mle}); }
Fit map(const std::string& text) { return fit(text, {.method = Method::map}); }

void check_close(double found, double expected, double relative = 1e-8) {
  INFO(found, " against ", expected);
  CHECK(std::abs(found - expected) <= relative * std::abs(expected));
}

void check_estimate(const Fit& result, const std::string& name, double estimate, double se,
                    double relative = 1e-8) {
  INFO(name);
  check_close(result.quantity(name).estimate, estimate, relative);
  check_close(result.quantity(name).se, se, relative);
}

void check_no_error(const Fit& result, const std::string& name, double estimate, double relative = 0) {
  INFO(name);
  check_close(result.quantity(name).estimate, estimate, relative);
  CHECK(std::isnan(result.quantity(name).se));
  CHECK(std::isnan(result.quantity(name).lower));
}

void check_refused(Method method, const std::string& text, const std::string& words) {
  INFO(text);
  try {
    fit(text, {.method = method});
    FAIL_CHECK("it was not refused");
  } catch (const Error& error) {
    INFO(error.diagnostic().message);
    CHECK(error.kind() == Error::Kind::input);
    CHECK(mentions({error.diagnostic().message}, words));
  }
}

const std::string schools =
    "data y = [28, 8, -3, 7, -1, 1, 18, 12]\ndata se = [15, 10, 16, 11, 9, 11, 10, 18]\n"
    "mu ~ normal(0, 5)\ntau ~ half_cauchy(5)\n";

TEST_CASE("least squares, in any units and at any offset") {
  // With x = 0..4: the slope is 0.8, the intercept 1.4 and the residual sum of squares 3.6.
  const double sd = std::sqrt(3.6 / 5);
  for (const auto& [offset, unit] : {std::pair{0.0, 1.0}, {1.7e9, 1.0}, {0.0, 1e-12}, {-1e6, 1e12}}) {
    CAPTURE(offset);
    CAPTURE(unit);
    const Fit result =
        mle(format("x = {} + [0, 1, 2, 3, 4]\ndata y = [1, 3, 2, 5, 4]\n"
                   "a ~ flat()\nb ~ flat()\ns ~ flat(lower = 0)\ny * {} ~ normal(a + b * x, s)\n"
                   "report middle = a + b * mean(x)",
                   offset, unit));
    check_estimate(result, "b", 0.8 * unit, sd * unit / std::sqrt(10), 1e-5);
    check_estimate(result, "s", sd * unit, sd * unit / std::sqrt(10), 1e-5);
    check_estimate(result, "middle", 3 * unit, sd * unit / std::sqrt(5), 1e-5);
    check_close(result.log_likelihood, -2.5 * (std::log(2 * std::numbers::pi * sd * sd * unit * unit) + 1),
                1e-5);
  }
}

TEST_CASE("map has no Jacobian, mle has no prior, and intervals keep to the range") {
  const std::string text = "data k = 1\np ~ beta(2, 3)\nk ~ binomial(11, p)\nreport odds = p / (1 - p)";
  check_estimate(map(text), "p", 2.0 / 14, std::sqrt(2.0 * 12 / (14 * 14 * 14)));
  const Fit result = mle(text);
  check_estimate(result, "p", 1.0 / 11, std::sqrt(10.0 / 1331));
  check_estimate(result, "odds", 0.1, 0.1 * std::sqrt(1.1));
  const double lower_odds = 0.1 * std::exp(-1.959963984540054 * std::sqrt(1.1));
  check_close(result.quantity("odds").lower, lower_odds);
  check_close(result.quantity("p").lower, lower_odds / (1 + lower_odds));
}

TEST_CASE("a simplex and a covariance matrix vary within their constraints") {
  const Fit shares = mle("data n = [5, 0, 2, 3, 0]\nw ~ dirichlet(ones(5))\nn ~ multinomial(w)");
  check_estimate(shares, "w[1]", 0.5, std::sqrt(0.025));
  check_estimate(shares, "w[4]", 0.3, std::sqrt(0.021));
  check_no_error(shares, "w[2]", 0);
  check_no_error(shares, "w[5]", 0);

  const Fit normal = mle(
      "data Y = [[1, 2], [-1, 0], [2, -1], [0, 1]]\nS ~ wishart(3, identity(2))\nY ~ mv_normal(zeros(2), S)");
  check_estimate(normal, "S[1,1]", 1.5, 1.5 * std::sqrt(0.5));
  check_close(normal.quantity("S[1,2]").se, 0.75);
}

TEST_CASE("a maximum on a boundary is exact, and the other errors are conditional on it") {
  check_no_error(mle("data k = 0\np ~ beta(2, 2)\nk ~ binomial(10, p)"), "p", 0);
  check_no_error(mle("data k = 10\np ~ uniform(0.1, 0.7)\nk ~ binomial(10, p)"), "p", 0.7);
  const Fit ends = mle("data y = [0.3, 1.7, 0.9]\na ~ flat()\nb ~ flat()\ny ~ uniform(a, b)");
  check_no_error(ends, "a", 0.3);
  check_no_error(ends, "b", 1.7);

  const Fit pareto = mle("data y = [2, 4, 8]\nlow ~ log_flat()\nalpha ~ log_flat()\ny ~ pareto(low, alpha)");
  check_no_error(pareto, "low", 2);
  check_estimate(pareto, "alpha", std::numbers::log2e, std::numbers::log2e / std::sqrt(3));
  CHECK(mentions(pareto.notes, "on a boundary in low"));

  const Fit pooled = mle("data y = [1, 2, 3]\nm ~ flat()\nt ~ flat(lower = 0)\ny ~ normal(m, sqrt(4 + t^2))");
  check_no_error(pooled, "t", 0);
  check_estimate(pooled, "m", 2, 2 / std::sqrt(3));
}

TEST_CASE("a maximum may lie on a long chain of bounds") {
  // Each value would fall by 1 but may fall by only 0.3, so all are on their bounds, about the data's mean.
  const Fit result =
      map("data y = -(1..60)\nu[1] ~ flat()\nfor t in 2..60 { u[t] ~ flat(lower = u[t-1] - 0.3) }\n"
          "y ~ normal(u, 1)");
  check_close(result.quantity("u[1]").estimate, -30.5 + 0.3 * 29.5);
  check_no_error(result, "u[60]", -30.5 - 0.3 * 29.5, 1e-8);
}

TEST_CASE("kinks give the median and the lasso") {
  for (const double unit : {1.0, 1e-12}) {
    const Fit result =
        mle(format("data y = [1, 3, 2.5, 2, 9]\nm ~ flat()\ns ~ log_flat()\ny * {} ~ laplace(m, s)", unit));
    check_no_error(result, "m", 2.5 * unit, 1e-9);
    check_estimate(result, "s", 1.8 * unit, 1.8 * unit / std::sqrt(5), 1e-6);
  }
  const double between = mle("data y = [1, 2, 4, 9]\nm ~ flat()\ny ~ laplace(m, 1)").quantity("m").estimate;
  CHECK((between >= 2 && between <= 4));

  const Fit lasso = map("data y = [0.3, 3]\nb[1..2] ~ laplace(0, 1)\ny ~ normal(b, 1)");
  check_no_error(lasso, "b[1]", 0);
  check_estimate(lasso, "b[2]", 2, 1);
}

TEST_CASE("the highest of several maxima is found, and a tie is reported") {
  const Fit cauchy = mle("data y = [100, 200, 201, 202, 302]\nm ~ flat()\ny ~ cauchy(m, 1)");
  check_close(cauchy.quantity("m").estimate, 201);
  CHECK(mentions(cauchy.notes, "several local maxima"));
  CHECK(mentions(mle("data y = 9\nm ~ flat()\ny ~ normal(m^2, 1)").warnings, "not unique"));
}

TEST_CASE("a mixture far from the starts keeps both its components") {
  const Fit result =
      mle("data y = [999, 1000, 1001, 1099, 1101]\na ~ flat()\nb ~ flat()\nw ~ beta(1, 1)\ny ~ mixture([w, 1 "
          "- w], normal(a, 1), normal(b, 1))\nreport gap = abs(a - b)");
  check_estimate(result, "gap", 100, std::sqrt(1.0 / 3 + 1.0 / 2));

  const Fit ordered =
      mle("data y = [989, 991, 999, 1001, 1009, 1011]\nm[1..3] ~ ordered(flat())\ns ~ log_flat()\nw ~ "
          "dirichlet(ones(3))\ny ~ mixture(w, normal(m[1], s), normal(m[2], s), normal(m[3], s))");
  check_estimate(ordered, "m[2]", 1000, std::sqrt(0.5));
}

TEST_CASE("where there is no maximum, the parameter is named") {
  const std::string two = "a ~ flat()\nb ~ flat()\n";
  const std::string logistic = two + "y ~ bernoulli(inv_logit(a + b * x))";
  check_refused(Method::mle, "data x = [1, 2, 3, 4]\ndata y = [0, 0, 1, 1]\n" + logistic, "keeps rising");
  check_refused(Method::mle, "data x = [0, 0, 1, 1]\ndata y = [0, 1, 1, 1]\n" + logistic, "rising as b runs");
  check_refused(Method::mle, "data y = [1, 2, 4]\n" + two + "y ~ normal(a + b, 1)", "level as a and b");
  check_refused(Method::mle, "data y = [1, 2, 4]\n" + two + "y ~ normal(a * b, 1)", "level as a and b");
  check_refused(Method::mle, "data y = 1\na ~ flat()\nb ~ beta(2, 2)\ny ~ normal(a, 1)", "level as b");
  check_refused(Method::map, "data k = 0\np ~ beta(0.5, 0.5)\nk ~ binomial(9, p)", "without limit as p");
  for (const Method method : {Method::map, Method::laplace}) {
    check_refused(method, schools + "t[1..8] ~ normal(mu, tau)\ny ~ normal(t, se)", "without limit as tau");
  }
  check_refused(Method::mle,
                "data y = [0, 0, 0, 1.2, -0.7, 2.5]\nm ~ flat()\ns ~ log_flat()\n"
                "y ~ mixture([0.5, 0.5], normal(m, s), normal(1, 2))",
                "without limit as s");
}

TEST_CASE("models of the wrong form are refused") {
  check_refused(Method::mle, schools + "t[1..8] ~ normal(mu, tau)\ny ~ normal(t, se)",
                "that of t depends on");
  check_refused(Method::mle, "a ~ normal(0, 1)", "no likelihood");
  check_refused(Method::map, "data y = 2\nn ~ poisson(5)\ny ~ binomial(n, 0.5)", "n is a discrete");
  check_refused(Method::map, "data y = 2\nc ~ normal(0, 1)\ny ~ normal(c > 1, 1)", "jumps");
  check_refused(Method::map, "a[1..5000] ~ normal(0, 1)", "at most 4000");
  check_refused(Method::laplace, "data y = 0.3\nb ~ laplace(0, 1)\ny ~ normal(b, 1)",
                "kink at its mode in b");
}

TEST_CASE("Laplace's approximation is exact for a normal, and is Stirling's for a gamma") {
  const Options laplace{.method = Method::laplace};
  const Fit normal = fit("data y = 2\nm ~ normal(0, 1)\ny ~ normal(m, 1)", laplace);
  check_close(normal.quantity("m").mean, 1);
  check_close(normal.quantity("m").sd, std::sqrt(0.5));
  check_close(normal.log_evidence, -1 - 0.5 * std::log(4 * std::numbers::pi));
  CHECK(mentions(normal.warnings, "approximate"));

  // In u = log r the log density is 12 u - 4 exp(u).
  const Fit gamma = fit("data k = [3, 0, 7]\nr ~ gamma(2, 1)\nk ~ poisson(r)", laplace);
  check_mean(gamma, "r", 3 * std::exp(1.0 / 24));
  check_close(gamma.log_evidence,
              12 * std::log(3) - 12 + 0.5 * std::log(std::numbers::pi / 6) - std::log(6 * 5040));
}

TEST_CASE("there is no evidence under a prior that is not normalised") {
  for (const std::string prior : {"flat(lower = 0)", "normal(1, 1)"}) {
    const std::string text = "data y = [1, 2, 4]\ns ~ " + prior + "\ny ~ normal(0, s)";
    CHECK(std::isnan(fit(text, {.method = Method::laplace}).log_evidence));
    CHECK_THROWS_AS(fit(text, {.method = Method::laplace, .evidence = true}), Error);
  }
}

TEST_CASE("missing cells are never maximised over") {
  const Data data = Data().set("y", {1, undefined, 2, 4}, {4}).set("Y", {1, 2, -1, undefined}, {2, 2});
  const auto estimate = [&](const std::string& text, Method method) {
    return infer(Model::compile(text, "m.bm"), data, {.method = method});
  };
  const std::string series = "data y\nr ~ flat()\ny[2..4] ~ normal(r * y[1..3], 1)";
  const std::string vectors = "data Y\nv ~ flat(lower = 0)\nY ~ mv_normal(zeros(2), v * identity(2))";
  for (const Method method : {Method::mle, Method::map}) {
    CHECK_THROWS_WITH_AS(estimate(series, method), doctest::Contains("y has missing cells"), Error);
    CHECK_THROWS_WITH_AS(estimate(vectors, method), doctest::Contains("Y has missing cells"), Error);
    // An outcome that nothing else needs is left out, which is the same as integrating over it.
    check_close(
        estimate("data y\nv ~ flat(lower = 0)\ny ~ normal(0, var = v)", method).quantity("v").estimate, 7);
  }
}

}  // namespace
}  // namespace bmi::test
