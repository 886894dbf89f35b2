#pragma once

#include <span>

namespace bmi::stats {

struct Pareto {
  double shape = 0;
  double scale = 0;
};

/// The generalised Pareto distribution that is fitted to ascending, positive `exceedances` (Zhang and
/// Stephens 2009). Such a tail has moments of orders below 1 / shape only.
Pareto fit_pareto(std::span<const double> exceedances);

inline double pareto_shape(std::span<const double> exceedances) { return fit_pareto(exceedances).shape; }

/// Whether sorted, finite draws with this mean and sd look like those of a distribution that has no mean: a
/// handful of them make most of the variance, and the tail that they lie in falls too slowly.
bool lacks_moments(std::span<const double> sorted, double mean, double sd);

}  // namespace bmi::stats
