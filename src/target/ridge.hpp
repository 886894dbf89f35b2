#pragma once

#include "model/model.hpp"

namespace bmi::target {

/// Throws, naming them, if parameters with flat priors on the whole line can move together without changing
/// the density: if the linear combinations through which it sees them are short of full rank.
void require_no_ridge(const model::Model& model);

}  // namespace bmi::target
