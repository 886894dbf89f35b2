#include "sample/state.hpp"

#include <algorithm>
#include <cmath>

#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

BMI_WIDE double total_of(std::span<const double> values) { return stats::sum(values); }

}  // namespace

bool all_finite(std::span<const double> values) {
  return std::isfinite(total_of(values)) ||
         std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
}

bool is_usable(const State& state) { return std::isfinite(state.log_density) && all_finite(state.gradient); }

void Evaluator::operator()(State& state) {
  ++count_;
  state.log_density = state.gradient.empty() ? density_->value(state.position)
                                             : density_->value_and_gradient(state.position, state.gradient);
  // A flat density is finite even where the position has overflowed.
  if (!all_finite(state.position)) state.log_density = -HUGE_VAL;
}

}  // namespace bmi::sample
