#pragma once

#include <span>
#include <string>

#include "bmi/compare.hpp"
#include "bmi/fit.hpp"
#include "plan/compare/terms.hpp"

namespace bmi::plan {

struct Validation {
  CrossValidation figures;     ///< But for the differences from other models.
  std::string obstacle;        ///< Why there are none.
  std::size_t unresolved = 0;  ///< The units whose figures cannot be believed.
  std::size_t wanted_refits = 0;
};

/// Leaves out each of `units`, which list their terms, by importance sampling from `fit`. Where that fails it
/// fits again without the unit, for the worst `max_refits` of them.
Validation cross_validate(const model::Model& model, const Terms& terms, std::span<const Positions> units,
                          const Fit& fit, const Options& options, std::size_t max_refits);

/// The standard error of the sum of some pointwise figures.
double error_of_sum(std::span<const double> values);

}  // namespace bmi::plan
