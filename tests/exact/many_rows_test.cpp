#include <cmath>
#include <numbers>

#include "tests/exact/solved.hpp"

using namespace bmi;
using namespace bmi::test;

namespace {

constexpr std::size_t rows = 60'000;
const std::string flat_priors = "data x, e\na ~ flat()\nb ~ flat()\ns ~ log_flat()\n";

/// x is -3, -1, 1, 3 over and over, and e is 1, -1, -1, 1, which is orthogonal to x and to a constant.
Data balanced(std::size_t count = rows) {
  std::vector<double> x(count);
  std::vector<double> e(count);
  for (std::size_t i = 0; i < count; ++i) {
    x[i] = 2 * static_cast<double>(i % 4) - 3;
    e[i] = std::abs(x[i]) - 2;
  }
  return Data().set("x", x).set("e", e);
}

}  // namespace

TEST_CASE("a regression on many rows keeps its digits far from 0") {
  const Solved solved(flat_priors + "y = 1e9 + 2 * x + e\ny ~ normal(a + b * x, s)", balanced());
  const double variance = rows / (rows - 4.0);
  CHECK(solved("a").mean == near(1e9, 1e-14));
  CHECK(solved("b").mean == near(2, 1e-7));
  CHECK(solved("a").sd == near(std::sqrt(variance / rows), 1e-7));
  CHECK(solved("b").sd == near(std::sqrt(variance / (5 * rows)), 1e-7));
}

TEST_CASE("many vectors give a covariance or a precision its closed form and its evidence") {
  constexpr double n = 2 * rows;
  const Data data = balanced(2 * rows);
  // The identity plus the scatter of [x, x + e] is {{5n + 1, 5n}, {5n, 6n + 1}}.
  const double determinant = (5 * n + 1) * (6 * n + 1) - 25 * n * n;
  const auto log_gammas = [](double df) { return std::lgamma(df / 2) + std::lgamma((df - 1) / 2); };
  const double log_evidence = log_gammas(n + 4) - log_gammas(4) - n * std::log(std::numbers::pi) -
                              (n + 4) / 2 * std::log(determinant);

  const Solved covariance(
      "data x, e\nS ~ inv_wishart(4, identity(2))\ny = transpose([x, x + e])\ny ~ mv_normal(zeros(2), S)",
      data);
  CHECK(covariance.marginal("S", 1).figures.mean == near(5 * n / (n + 1)));
  CHECK(covariance("S", 3).mean == near((6 * n + 1) / (n + 1)));
  CHECK(covariance.posterior().log_evidence() == near(log_evidence, 1e-12));

  const Solved precision(
      "data x, e\nP ~ wishart(4, identity(2))\ny = transpose([x, x + e])\ny ~ mv_normal(zeros(2), precision "
      "= P)",
      data);
  CHECK(precision.marginal("P", 1).figures.mean == near(-5 * n * (n + 4) / determinant));
  CHECK(precision("P", 3).mean == near((5 * n + 1) * (n + 4) / determinant));
  CHECK(precision.posterior().log_evidence() == near(log_evidence, 1e-12));
}

TEST_CASE("many rows do not hide an improper posterior") {
  for (const char* likelihood : {"c ~ flat()\ne ~ normal(a + b * x + c * (0.1 * x + 0.7), s)",
                                 "y = 0.3 + 0.1 * x\ny ~ normal(a + b * x, s)"}) {
    CHECK_THROWS_WITH(Solved(flat_priors + likelihood, balanced()), doctest::Contains("improper"));
  }
}
