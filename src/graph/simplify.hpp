#pragma once

#include "graph/expr.hpp"

// The rewrites behind `apply`. Each gives an empty handle where it has nothing to offer, and may give a
// scalar in place of an array. None distributes or reassociates, since that would change what cancels.

namespace bmi::graph {

/// `fn` of the operands with less work, such as x for x + 0.
Expr by_identity(math::Fn fn, std::span<const Expr> operands);

/// `fn` of the operands in a form that does not overflow or cancel, such as softplus(x) for log(1 + exp(x)).
Expr stabilised(math::Fn fn, std::span<const Expr> operands);

/// `apply`, for operands in which `stabilised` has already found nothing.
Expr apply_unstabilised(math::Fn fn, Expr operand);

}  // namespace bmi::graph
