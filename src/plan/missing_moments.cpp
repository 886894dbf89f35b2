#include "plan/missing_moments.hpp"

#include <cmath>

namespace bmi::plan {
namespace {

using sample::quadrature::Spot;
using sample::quadrature::Tail;

/// Growth and fall are often exactly equal, as in a Cauchy, and are measured to within a few percent.
constexpr double level_share = 0.96;

/// A moment that diverges only where there is next to no mass still describes the posterior.
constexpr double negligible_contribution = 1e-8;

/// The variables at one spot. Those that are redrawn get the same noise at every spot.
Draws values_at(Variables kept, const Readout& readout, const Spot& spot, std::size_t dimension) {
  DrawTable table(kept, 1);
  table.resize(1);
  readout.record(table, 0, 0, trace_of({&spot, 1}, dimension));
  return table.release();
}

}  // namespace

sample::Trace trace_of(std::span<const Spot> spots, std::size_t dimension) {
  sample::Trace trace{.dimension = dimension};
  trace.transitions.resize(spots.size());
  for (const Spot& spot : spots)
    trace.positions.insert(trace.positions.end(), spot.place.begin(), spot.place.begin() + dimension);
  return trace;
}

void clear_missing_moments(Variables kept, const Readout& readout, std::span<const Tail> tails,
                           std::size_t dimension, std::span<Quantity> quantities) {
  for (const Tail& tail : tails) {
    const Draws near = values_at(kept, readout, tail.near, dimension);
    const Draws far = values_at(kept, readout, tail.far, dimension);
    const double fall = tail.near.height - tail.far.height;
    for (std::size_t i = 0; i < quantities.size(); ++i) {
      Quantity& quantity = quantities[i];
      const auto log_distance = [&](const Draws& draws) {
        return std::log(std::abs(draws.columns[i].values.front() - quantity.median) /
                        (quantity.upper - quantity.lower));
      };
      const double growth = log_distance(far) - log_distance(near);
      const auto diverges = [&](double order) {
        return std::isfinite(growth) && order * growth >= level_share * fall &&
               tail.far.height + order * log_distance(far) > std::log(negligible_contribution);
      };
      if (diverges(1)) quantity.mean = undefined;
      if (diverges(1) || diverges(2)) quantity.sd = quantity.mcse = undefined;
    }
  }
}

}  // namespace bmi::plan
