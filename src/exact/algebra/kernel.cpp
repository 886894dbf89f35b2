#include "exact/algebra/kernel.hpp"

#include <algorithm>
#include <cmath>

#include "math/special.hpp"

namespace bmi::exact {

void Kernel::add_power(double more_rate, double its_exponent) {
  if (more_rate == 0) return;
  mixed = mixed || (rate != 0 && exponent != its_exponent);
  rate += more_rate;
  exponent = rate == 0 ? 1 : its_exponent;
}

void Kernel::add_square(double more_precision, long double its_centre) {
  if (more_precision == 0) return;
  precision += more_precision;
  centre += (its_centre - centre) * (more_precision / precision);
}

void Kernel::narrow(double at_least, double at_most) {
  lower = std::max(lower, at_least);
  upper = std::min(upper, at_most);
}

bool Kernel::is_finite() const {
  return std::isfinite(log + log_complement + rate + exponent + precision + centre) && lower < upper;
}

bool Kernel::has_infinite_mass() const {
  if (mixed) return false;
  const bool at_zero = lower == 0 && (rate != 0 && exponent < 0 ? rate < 0 : log <= -1);
  const bool at_one = upper == 1 && log_complement <= -1;
  const bool above = upper == math::infinity && (rate != 0 && exponent > 0 ? rate < 0 : log >= -1);
  const bool below = lower == -math::infinity && exponent == 1 && rate >= 0;
  return at_zero || at_one || (precision == 0 && (above || below));
}

double Kernel::log_value(double x) const {
  const auto distance = static_cast<double>(x - centre);
  return math::xlogy(log, x) + math::xlogy(log_complement, 1 - x) - rate * std::pow(x, exponent) -
         0.5 * precision * distance * distance;
}

}  // namespace bmi::exact
