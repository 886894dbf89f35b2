#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace bmi::math {

/// A log density or log likelihood on unconstrained space: all that an optimiser knows of a model. A point
/// with no density gives -inf or NaN. One thread at a time may use it.
class Objective {
 public:
  /// A coordinate this far out puts a bounded parameter exactly on its bound, since exp(-far) is 0.
  static constexpr double far = 1000;

  virtual ~Objective() = default;

  virtual std::size_t dimension() const = 0;
  virtual double value_and_gradient(std::span<const double> x, std::span<double> gradient) = 0;
  virtual void hessian_times(std::span<const double> x, std::span<const double> direction,
                             std::span<double> product) = 0;

  /// The values that the coordinates stand for.
  virtual std::vector<double> parameters(std::span<const double> x) = 0;

  /// Whether it is proven to be smooth and concave, so that a peak is the only one.
  virtual bool is_concave() const = 0;

  virtual bool has_kinks() const = 0;

  /// Rounds off every kink, so widely that near `x` each changes the value by about `loss`; 0 restores them.
  virtual void round_kinks(std::span<const double> x, double loss) = 0;

  /// Roughly how many arithmetic operations a gradient takes.
  virtual double cost() const = 0;
};

}  // namespace bmi::math
