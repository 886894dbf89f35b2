#pragma once

#include "exec/code.hpp"
#include "exec/schedule.hpp"

namespace bmi::exec {

Code compile(std::span<const graph::Expr> inputs, std::span<const graph::Expr> outputs,
             const Kernels& kernels, Usage usage);

/// The values of expressions that do not vary, found in one run. Those of leaves are shared.
std::vector<Values> fold(std::span<const graph::Expr> expressions, const Kernels& kernels);

}  // namespace bmi::exec
