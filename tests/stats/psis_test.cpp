#include "stats/psis.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <fstream>
#include <numbers>

#include "base/rng.hpp"
#include "stats/bridge.hpp"

namespace bmi::stats {
namespace {

TEST_CASE("leave-one-out agrees with ArviZ on the same draws") {
  std::ifstream table("tests/reference/loo.txt");
  std::size_t draws = 0;
  table >> draws;
  int cases = 0;
  for (double efficiency = 0, elpd = 0, k = 0, parameters = 0; table >> efficiency >> elpd >> k >> parameters;
       ++cases) {
    std::vector<double> values(draws);
    for (double& value : values) table >> value;
    const LeftOut found = Psis(draws, efficiency).leave_out(values);
    CHECK(found.elpd == doctest::Approx(elpd).epsilon(1e-9));
    CHECK(found.pareto_k == doctest::Approx(k).epsilon(1e-9));
    CHECK(found.fitted - found.elpd == doctest::Approx(parameters).epsilon(1e-9));
  }
  CHECK(cases == 5);
}

TEST_CASE(
    "a likelihood that takes few values has the plain harmonic mean, and is judged by its largest weight") {
  Psis psis(1000, 1);
  std::vector<double> values(1000, -2);
  CHECK(psis.leave_out(values).elpd == doctest::Approx(-2));
  CHECK(psis.leave_out(values).pareto_k < 0);
  values[7] = -12;
  CHECK(psis.leave_out(values).elpd == doctest::Approx(-2 - std::log(0.999 + 0.001 * std::exp(10))));
  CHECK(psis.leave_out(values).pareto_k > 1);
}

TEST_CASE("a bridge finds the ratio of two masses, however far it is from 1") {
  // The numerator is exp(1000) times a standard normal cut to x > 0, and the denominator a whole one.
  Rng rng(1);
  std::vector<double> at_denominator(4000);
  for (double& value : at_denominator) value = rng.normal() > 0 ? 1000 : -HUGE_VAL;
  const Bridge bridge(std::vector<double>(2000, 1000), at_denominator, 0.3);
  CHECK(bridge.error(4) == doctest::Approx(std::sqrt(1.0 / 4000)).epsilon(0.1).scale(0));
  CHECK(std::abs(bridge.log_ratio - (1000 - std::numbers::ln2)) < 4 * bridge.error(4));
}

}  // namespace
}  // namespace bmi::stats
