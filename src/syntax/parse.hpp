#pragma once

#include "base/source.hpp"
#include "syntax/tree.hpp"

namespace bmi::syntax {

/// Throws `Error` at the first syntax error.
Program parse(Source source);

}  // namespace bmi::syntax
