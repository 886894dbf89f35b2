#include <numbers>

#include "tests/plan/fitting.hpp"

namespace bmi {
namespace {

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

TEST_CASE("every method but a point estimate gives each quantity's distribution function") {
  const std::string model =
      "data y = [1, 2, 3]\nmu ~ normal(0, 1)\ny ~ normal(mu, 1)\nreport grown = exp(mu)\n";
  for (const Method method : {Method::exact, Method::laplace, Method::nuts}) {
    const Fit result = test::fit(model, {.method = method});
    const Cdf& mu = *result.quantity("mu").cdf;
    const Cdf& grown = *result.quantity("grown").cdf;
    CHECK(mu.traits.is_exact == (method != Method::nuts));
    for (double z = -2.5; z < 3; z += 0.25) {
      const double x = 1.5 + 0.5 * z;
      CHECK(std::abs(mu.at(x) - normal_cdf(z)) < (mu.traits.is_exact ? 1e-6 : 0.04));
      CHECK(std::abs(grown.at(std::exp(x)) - normal_cdf(z)) < (grown.traits.is_exact ? 1e-3 : 0.04));
    }
  }
  CHECK_FALSE(test::fit(model, {.method = Method::map}).quantity("mu").cdf);
}

TEST_CASE("a distribution function follows a change of sign") {
  const Fit result = test::fit("x ~ exponential(2)\nreport flipped = 1 - 3 * x\n");
  const Cdf& flipped = *result.quantity("flipped").cdf;
  CHECK(flipped.at(-2) == doctest::Approx(std::exp(-2.0)));
  CHECK(flipped.at(5) == 1);
  CHECK(flipped.quantile(std::exp(-2.0)) == doctest::Approx(-2));
}

}  // namespace
}  // namespace bmi
