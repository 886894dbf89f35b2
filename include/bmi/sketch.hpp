#pragma once

#include <memory>
#include <span>
#include <vector>

#include "bmi/quantity.hpp"

// For hosts that store a `Quantity`, or send it to another process.

namespace bmi {

/// The quantiles that a `Cdf` interpolates; none if it follows a closed form's formula instead.
std::vector<double> sketch_points(const Cdf& cdf);

/// The `Cdf` that gave these points. It is null if none could have.
std::shared_ptr<const Cdf> cdf_through(std::span<const double> points, Cdf::Traits traits);

}  // namespace bmi
