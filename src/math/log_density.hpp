#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace bmi::math {

/// A log density on unconstrained space: all that a sampler knows of a model. A point with no density gives
/// -inf or NaN, never an exception. An object holds scratch space, so each chain works on a `clone`.
class LogDensity {
 public:
  virtual ~LogDensity() = default;

  virtual std::size_t dimension() const = 0;
  virtual double value(std::span<const double> x) = 0;
  virtual double value_and_gradient(std::span<const double> x, std::span<double> gradient) = 0;

  /// Roughly how many arithmetic operations a gradient takes, to weigh other work against.
  virtual double cost() const = 0;

  virtual std::unique_ptr<LogDensity> clone() const = 0;
};

}  // namespace bmi::math
