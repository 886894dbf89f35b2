#include <cmath>

#include "tests/exact/solved.hpp"

using namespace bmi;
using namespace bmi::test;

namespace {

constexpr std::size_t rows = 60'000;
const std::string flat_priors = "data x, e\na ~ flat()\nb ~ flat()\ns ~ log_flat()\n";

/// x is -3, -1, 1, 3 over and over, and e is 1, -1, -1, 1, which is orthogonal to x and to a constant.
Data balanced() {
  std::vector<double> x(rows);
  std::vector<double> e(rows);
  for (std::size_t i = 0; i < rows; ++i) {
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

TEST_CASE("many rows do not hide an improper posterior") {
  for (const char* likelihood : {"c ~ flat()\ne ~ normal(a + b * x + c * (0.1 * x + 0.7), s)",
                                 "y = 0.3 + 0.1 * x\ny ~ normal(a + b * x, s)"}) {
    CHECK_THROWS_WITH(Solved(flat_priors + likelihood, balanced()), doctest::Contains("improper"));
  }
}
