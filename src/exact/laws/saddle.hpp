#pragma once

#include <cmath>

#include "math/constants.hpp"
#include "math/special.hpp"

namespace bmi::exact {

/// log(x^shape exp(-x) / Γ(shape)), in the form of Loader (2000), which does not cancel at a huge shape.
inline double log_gamma_term(double shape, double x) {
  return 0.5 * std::log(shape) - math::log_sqrt_two_pi - math::stirling_error(shape) -
         math::deviance(shape, x);
}

}  // namespace bmi::exact
