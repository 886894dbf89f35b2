#pragma once

#include "target/tails/design.hpp"

namespace bmi::target {

/// A vector that `a` takes to zero; empty if none is found.
Point null_vector(const Design& a);

}  // namespace bmi::target
