#pragma once

#include <optional>

#include "plan/compare/feedback.hpp"
#include "plan/compare/terms.hpp"

namespace bmi::plan {

/// A term for each observation, given all the others, if they are jointly normal given the unknowns: an
/// autoregression, a moving average, a Gaussian process (Bürkner, Gabry and Vehtari 2021).
std::optional<Terms> normal_conditionals(const model::Model& model, Feedback& feedback);

}  // namespace bmi::plan
