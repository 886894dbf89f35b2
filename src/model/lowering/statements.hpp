#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

void lower_block(const Scope& at, const syntax::Block& block);

}  // namespace bmi::model
