#pragma once

#include "model/lowering/context.hpp"

// Ranges, and what loops and comprehensions run over.

namespace bmi::model {

Value lower_range(const Scope& at, const syntax::Range& range, Span where);

/// The passes that `iterator` makes inside the scope's, with its variable's value in each.
Locals iterate(const Scope& at, const syntax::Iterator& iterator);

Value lower_comprehension(const Scope& at, const syntax::Expr& item,
                          std::span<const syntax::Iterator> iterators);

}  // namespace bmi::model
