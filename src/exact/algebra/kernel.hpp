#pragma once

#include <compare>

#include "math/constants.hpp"

namespace bmi::exact {

/// A density in one unknown x between two bounds, up to a constant factor:
///
///     x^log (1 - x)^log_complement exp(-rate x^exponent - precision (x - centre)² / 2)
///
/// Every scalar family with a conjugate update is a special case.
struct Kernel {
  double lower = -math::infinity;
  double upper = math::infinity;
  double log = 0;
  double log_complement = 0;
  double rate = 0;
  double exponent = 1;
  double precision = 0;
  long double centre = 0;  ///< A running mean, which needs spare digits when the data are far from 0.
  bool mixed = false;  ///< It has two different powers of x in the exponential, and so is not of this form.

  void add_power(double more_rate, double its_exponent);
  void add_square(double more_precision, long double its_centre);
  void narrow(double at_least, double at_most);

  bool has_logs() const { return log != 0 || log_complement != 0; }
  bool is_finite() const;
  bool has_infinite_mass() const;

  /// The log of the formula above.
  double log_value(double x) const;

  auto operator<=>(const Kernel&) const = default;
};

}  // namespace bmi::exact
