#pragma once

#include <array>
#include <functional>
#include <memory>

#include "bmi/quantity.hpp"

// A distribution function from a few of its quantiles: enough to draw it, in a few hundred bytes.

namespace bmi::math {

using SketchPoints = std::array<double, 49>;

/// The probabilities whose quantiles a sketch keeps. They crowd towards both tails.
const SketchPoints& sketch_levels();

/// Null if any of the `quantiles`, one for each level, is NaN.
std::shared_ptr<const Cdf> sketch(const SketchPoints& quantiles, Cdf::Traits traits);
std::shared_ptr<const Cdf> sketch(const std::function<double(double)>& quantile, Cdf::Traits traits);

}  // namespace bmi::math
