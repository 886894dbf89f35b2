#pragma once

#include <optional>

#include "base/partition.hpp"
#include "graph/expr.hpp"

namespace bmi::gaussian {

/// The elements of `x`, sorted into kinds that are equal whatever the parameters are. Empty if no more than
/// `most` kinds can be shown to be enough.
std::optional<Partition> likeness_of(graph::Expr x, std::size_t most);

}  // namespace bmi::gaussian
