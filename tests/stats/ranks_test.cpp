#include "stats/ranks.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

namespace bmi::test {
namespace {

using doctest::Approx;

TEST_CASE("the tests of uniformity agree with their formulas") {
  // The normal scores are -1, 0 and 2. A chi-square with two degrees of freedom has the tail exp(-x / 2).
  const auto cdf = [](double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; };
  const stats::Uniformity found = stats::test_uniformity({cdf(2), cdf(-1), cdf(0)});
  CHECK(found.mean == Approx(1.0 / 3));
  CHECK(found.sd == Approx(std::sqrt(7.0 / 3)));
  CHECK(found.p_mean == Approx(2 * cdf(-1 / std::sqrt(3.0))));
  CHECK(found.p_sd == Approx(2 * std::exp(-7.0 / 3)));
  CHECK(stats::test_uniformity({0.6, 0.7, 0.8, 0.9}).p_shape == Approx(2 * std::exp(-2 * 4 * 0.36)));
}

TEST_CASE("Holm's adjustment steps down, and keeps the order") {
  const std::vector adjusted = stats::holm_adjusted(std::vector{0.04, 0.01, 0.6, 0.011});
  const std::vector expected{0.08, 0.04, 0.6, 0.04};
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK(adjusted[i] == Approx(expected[i]));
}

TEST_CASE("ranks among a few tied draws are rejected no more often than the level says") {
  constexpr int studies = 2000;
  Rng rng(1);
  const auto coin = [&] { return rng.uniform() < 0.8 ? 1.0 : 0.0; };
  int rejected = 0;
  for (int study = 0; study < studies; ++study) {
    std::vector<double> ranks(30);
    for (double& rank : ranks)
      rank = stats::randomised_rank(coin(), std::vector{coin(), coin(), coin()}, rng);
    rejected += stats::test_uniformity(ranks).p_value() < 0.05 ? 1 : 0;
  }
  CHECK(rejected <= 0.05 * studies + 2 * std::sqrt(0.05 * studies));
  CHECK(rejected >= 0.02 * studies);
}

TEST_CASE("a value that is not a number has no rank") {
  Rng rng(1);
  CHECK(std::isnan(stats::randomised_rank(std::nan(""), std::vector{1.0}, rng)));
  CHECK(std::isnan(stats::randomised_rank(1, std::vector{0.0, std::nan("")}, rng)));
}

}  // namespace
}  // namespace bmi::test
