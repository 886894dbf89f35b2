#pragma once

#include <functional>
#include <span>

#include "plan/draws/readout.hpp"
#include "sample/quadrature/tails.hpp"

// Draws give figures for means and sds that do not exist. These functions clear them, where a quantity grows
// along some tail as fast as the mass there falls.

namespace bmi::plan {

/// The quantities at a point, as one draw.
using ReadPoint = std::function<Draws(std::span<const double> coordinates)>;

/// Parameters that `readout` redraws get the same noise at every point.
ReadPoint point_reader(Variables kept, const Readout& readout);

/// Along the tails that quadrature has measured.
void clear_infinite_moments(std::span<const sample::quadrature::Tail> tails, std::size_t dimension,
                            const ReadPoint& read, std::span<Quantity> quantities);

/// Along rays from the highest of some `typical` points. A tail so light that no run could meet it is
/// overlooked.
void clear_infinite_moments(const target::Target& target, std::span<const target::Point> typical,
                            bool has_gradient, const ReadPoint& read, std::span<Quantity> quantities,
                            std::span<const std::size_t> suspects);

/// The quantities that have a draw as far out as a tail too heavy for an sd would give.
std::vector<std::size_t> with_outliers(const Draws& draws, std::span<const Quantity> quantities);

}  // namespace bmi::plan
