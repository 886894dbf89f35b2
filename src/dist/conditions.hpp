#pragma once

#include "dist/law.hpp"

// What it means to lie in a domain or a support, and how to say so.

namespace bmi::dist {

/// a < b. Continuous values that vary are equal only by accident, so for them it is proven if a <= b is.
Expr is_below(Operand a, Operand b);
Expr is_whole(Expr x);

/// `holds`, or else that `shape` does not vary and is 1.
Expr or_is_one(Expr holds, Expr shape);

/// `subject` is how a message names `x`: "the sd of normal".
Requirements in_domain(Domain domain, Expr x, const std::string& subject);

/// That `x` lies in `support`, or only between its bounds. `law` lends the messages its names.
Requirements in_support(const Law& law, const Support& support, Expr x);
Requirements in_bounds(const Law& law, const Support& support, Expr x);

/// Adds those that are neither proven nor listed already.
void append(Requirements& list, const Requirements& more);

/// The conjunction, less the terms that do not vary and are true.
Expr all_hold(Graph& graph, const Requirements& requirements);

/// Whether a condition does not vary and is true throughout.
bool is_always(Expr condition);

}  // namespace bmi::dist
