#pragma once

#include <cstddef>

#include "base/source.hpp"
#include "syntax/tree.hpp"

namespace bmi::syntax {

/// How deep brackets, blocks, signs, powers, indices and `else if`s may nest. It also bounds the height of
/// the tree, so later passes can recurse over it.
constexpr std::size_t max_nesting = 200;

/// Throws `Error` at the first syntax error.
Program parse(Source source);

}  // namespace bmi::syntax
