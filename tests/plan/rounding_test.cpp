#include "base/format.hpp"
#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

TEST_CASE("an unknown shape keeps its digits when it is huge") {
  // The outcomes are as good as normal, so k is gamma with shape 2 and a rate of half the sum of squared
  // relative errors, which is 1e-17. A beta's precision is twice as great.
  const std::string close = "data e = 1 + 1e-9 * [1, -1, 3, -3]\nk ~ log_flat()\n";
  check_mean(fit(close + "e ~ gamma(k, mean = 1)"), "k", 2e17);
  check_mean(fit(close + "e ~ inv_gamma(k, k)"), "k", 2e17);
  check_mean(fit(close + "e / 2 ~ beta(k, k)"), "k", 1e17);
  check_mean(fit(close + "e ~ gamma(k, mean = 1)", {.method = Method::nuts}), "k", 2e17);
}

TEST_CASE("a huge shape keeps its digits in a regression, and in groups") {
  // As above; each mean that is unknown takes a half from the shape of k.
  const std::string close = "x = [1, 2, 4, 8]\ndata y = x * (1 + 1e-9 * [1, -1, 3, -3])\nk ~ log_flat()\n";
  check_mean(fit(close + "y ~ gamma(k, mean = x)"), "k", 2e17);
  check_mean(fit(close + "a ~ normal(1, 1)\ny ~ gamma(k, mean = a * x)"), "k", 1.5e17);
  check_mean(fit(close + "data g = [1, 1, 2, 2]\nm[g] ~ lognormal(0, 3)\ny ~ gamma(k, mean = m[g] * x)"), "k",
             1e17);
  // A beta's squared relative errors count p / (1 - p) each.
  const double rate = 1e-18 / 2 * (1.0 / 15 + 1.0 / 7 + 9.0 / 3 + 9.0);
  check_mean(fit(close + "y / 16 ~ beta(k * x / 16, k * (1 - x / 16))"), "k", 2 / rate);
}

TEST_CASE("a fit that is made afresh still says that it was stacked") {
  std::string model = "x = 1..70\ndata y = x * (1 + 1e-9 * sin(x))\nk ~ log_flat()\na ~ normal(1, 1)\n";
  for (int i = 1; i <= 70; ++i) model += format("y[{0}] ~ gamma(k, mean = a * x[{0}])\n", i);
  const Fit result = fit(model);
  CHECK(mentions(result.notes, "slower formula"));
  CHECK(mentions(result.notes, "'stacking'"));
}

TEST_CASE("a maximum at a huge shape keeps its digits, and so does its standard error") {
  // The likelihood of 4 outcomes is k² exp(-rate k), so log k peaks at log(2 / rate) with an error of √½.
  const auto check = [](const std::string& likelihood, const std::string& spread, double rate) {
    const std::string model = "x = [1, 2, 4, 8]\ne = " + spread +
                              "\ndata y = x * (1 + e * [1, -1, 3, -3])\nk ~ log_flat()\n" + likelihood +
                              "\nreport l = log(k * e^2)";
    INFO(model);
    const auto near = [](double expected) { return doctest::Approx(expected).epsilon(1e-5); };
    const Quantity likeliest = fit(model, {.method = Method::mle}).quantity("l");
    CHECK(likeliest.estimate == near(std::log(2 / rate)));
    CHECK(likeliest.se == near(std::sqrt(0.5)));
    CHECK(fit(model, {.method = Method::map}).quantity("l").estimate == near(std::log(1 / rate)));
    CHECK(fit(model, {.method = Method::laplace}).quantity("l").sd == near(std::sqrt(0.5)));
  };
  for (const char* spread : {"1e-6", "1e-9"}) {
    check("a ~ normal(1, 1)\ny ~ gamma(k, mean = a * x)", spread, 10);
    check("y ~ inv_gamma(k, k * x)", spread, 10);
    const double rate = (1.0 / 15 + 1.0 / 7 + 9.0 / 3 + 9.0) / 2;
    check("y / 16 ~ beta(k * x / 16, k * (1 - x / 16))", spread, rate);
    check("for i in 1..4 { [y[i], 16 - y[i]] / 16 ~ dirichlet(k * [x[i], 16 - x[i]] / 16) }", spread, rate);
  }
}

TEST_CASE("a few tied outcomes leave no residual") {
  // The log of s is normal, with mean -5 × 25 and sd 5.
  check_mean(fit("data y = 3.7 * ones(6)\nm ~ normal(0, 10)\ns ~ lognormal(0, 5)\ny ~ normal(m, s)\n"
                 "report l = log(s)"),
             "l", -125);
}

TEST_CASE("a posterior that is finer than doubles is not trusted") {
  const auto tied = [](const std::string& count, const std::string& location) {
    return fit("data y = 5 * ones(" + count + ")\nm ~ " + location +
               "\ns ~ lognormal(0, 1)\ny ~ laplace(m, s)\nreport l = log(s)");
  };
  for (const char* location : {"normal(0, 10)", "uniform(0, 10)"}) {
    const Fit result = tied("60", location);
    CHECK(!result.trusted);
    CHECK(mentions(result.warnings, "16 digits"));
  }
  check_mean(tied("3", "uniform(0, 10)"), "l", -2);
}

}  // namespace
}  // namespace bmi::test
