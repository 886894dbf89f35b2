#pragma once

#include <memory>

#include "exact/solve.hpp"

namespace bmi::plan {

/// The posterior of a model whose discrete and continuous parameters share no statement, if the first can be
/// enumerated and the second have a closed form; else null.
std::unique_ptr<const exact::Posterior> solve_by_halves(const model::Model& model);

}  // namespace bmi::plan
