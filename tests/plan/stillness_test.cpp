#include "plan/markov/stillness.hpp"

#include <doctest/doctest.h>

#include "tests/model/lowered.hpp"

namespace bmi::test {
namespace {

/// The name of what is still when a moves freely and b by `step`; else empty.
std::string still_in(const std::string& text, double step) {
  const Lowered lowered("a ~ normal(0, 1)\n" + text);
  const target::Target target(lowered.model, false);
  const std::vector<target::Point> points{{-1, 0.5 - step}, {0.2, 0.5 + step}, {1, 0.5}};
  const model::Site* site = plan::find_still(target, points);
  return site ? site->name : "";
}

TEST_CASE("a coordinate is still if it has used next to none of its room") {
  CHECK(still_in("b ~ normal(a, 1)", 0) == "b");
  CHECK(still_in("b ~ normal(a, 1)", 1e-8) == "b");
  CHECK(still_in("b ~ normal(a, 1)", 1).empty());
  CHECK(still_in("b ~ normal(0.5, 1e-8)", 1e-8).empty());
  CHECK(still_in("b ~ normal(a, 1)\nfactor if(abs(b - 0.5) < 2e-8, 0, -inf)", 1e-8).empty());
}

}  // namespace
}  // namespace bmi::test
