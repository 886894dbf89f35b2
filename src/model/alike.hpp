#pragma once

#include <optional>
#include <span>

#include "base/distinct.hpp"
#include "graph/expr.hpp"

namespace bmi::model {

/// Sorts `rows` into classes, within which each of `arrays` is the same whatever the parameters are. An array
/// is a scalar, or has the same number of elements for each row. Empty unless `most` classes can be shown to
/// be enough.
std::optional<Distinct> alike_rows(std::span<const graph::Expr> arrays, std::size_t rows, std::size_t most);

}  // namespace bmi::model
