#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

/// A `for` statement. Its passes are lowered together into array ops, with a scan for any values that they
/// carry. Where what a pass does depends on what earlier ones gave, and a rehearsal cannot find the loop's
/// course, they are lowered one by one.
void lower_loop(const Scope& at, std::span<const syntax::Iterator> iterators, const syntax::Block& body);

}  // namespace bmi::model
