#include "stats/tails.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "base/rng.hpp"
#include "stats/summary.hpp"

using namespace bmi;

namespace {

/// In how many of 20 samples the mean is left undefined.
int undefined_means(double (*draw)(Rng&), stats::Values values = stats::Values::continuous) {
  Rng rng(1);
  std::vector<double> draws(4000);
  stats::Summariser summariser({.per_chain = draws.size(), .independent = true});
  int count = 0;
  for (int sample = 0; sample < 20; ++sample) {
    for (double& value : draws) value = draw(rng);
    Quantity quantity;
    summariser.summarise(draws, values, quantity);
    CHECK(std::isfinite(quantity.median));
    count += std::isnan(quantity.mean) ? 1 : 0;
  }
  return count;
}

double student_t3(Rng& rng) {
  return rng.normal() * std::sqrt(3 / (2 * rng.exponential() + std::pow(rng.normal(), 2)));
}

}  // namespace

TEST_CASE("the Pareto shape is recovered from a distribution's own quantiles") {
  for (const double shape : {-0.3, 0.25, 1.0}) {
    std::vector<double> exceedances;
    for (int i = 0; i < 1000; ++i)
      exceedances.push_back(1e-12 * (std::pow(1 - (i + 0.5) / 1000, -shape) - 1) / shape);
    CHECK(std::abs(stats::pareto_shape(exceedances) - shape) < 0.02);
  }
}

TEST_CASE("draws have no mean where their distribution has none, and only there") {
  CHECK(undefined_means([](Rng& rng) { return rng.normal() / rng.normal(); }) >= 19);
  CHECK(undefined_means([](Rng& rng) { return -1 / std::pow(rng.normal(), 2); }) == 20);
  CHECK(undefined_means(student_t3) == 0);
  CHECK(undefined_means([](Rng& rng) { return std::exp(rng.normal()); }) == 0);
  CHECK(undefined_means([](Rng& rng) { return std::pow(rng.uniform(), 1000); }, stats::Values::bounded) == 0);
}
