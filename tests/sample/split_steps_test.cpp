#include <doctest/doctest.h>

#include "stats/summary.hpp"
#include "tests/sample/targets.hpp"

namespace bmi::sample::testing {
namespace {

TEST_CASE("split steps reach the neck of a funnel, and give it its true mass") {
  // x[0] is normal(0, 2), and is the log of the sd of x[1].
  const Target funnel(2, [](Values x, Gradient gradient) {
    const double z = x[1] * std::exp(-x[0]);
    gradient[0] = -x[0] / 4 + z * z - 1;
    gradient[1] = -z * std::exp(-x[0]);
    return -x[0] * x[0] / 8 - z * z / 2 - x[0];
  });
  constexpr std::size_t length = 10'000;
  const auto sampler = make_nuts(funnel, std::vector(4, Point{1, 1}),
                                 {.threads = 1, .target_accept = 0.6, .split_steps = true});
  sampler->warm_up({});
  const std::vector<Trace> traces = sampler->draw(length);
  for (const double sds : {0, 1, 2}) {
    std::vector<double> is_below;
    for (const Trace& trace : traces) {
      for (std::size_t i = 0; i < length; ++i) is_below.push_back(trace.position(i)[0] < -2 * sds ? 1 : 0);
    }
    Quantity found;
    stats::Summariser({.chains = 4, .per_chain = length}).summarise(is_below, stats::Values::discrete, found);
    const double expected = std::erfc(sds / std::sqrt(2)) / 2;
    INFO(found.mean, " ± ", found.mcse, ", against ", expected);
    CHECK(found.mcse < expected / 4);
    CHECK(std::abs(found.mean - expected) < 4 * found.mcse);
  }
}

}  // namespace
}  // namespace bmi::sample::testing
