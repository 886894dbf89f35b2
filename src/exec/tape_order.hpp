#pragma once

#include "exec/code.hpp"

namespace bmi::exec {

/// Sorts the tape from `first_instruction` on so that each slot is written before it is read, and drops what
/// the `count` slots from `result` on do not need. That part of the tape writes no slot twice, and none
/// before `result`. A cycle is an internal error.
void order_tape(Code& code, std::size_t first_instruction, Slot result, std::size_t count);

}  // namespace bmi::exec
