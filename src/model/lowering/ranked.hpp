#pragma once

#include "model/lowering/context.hpp"

// Columns whose levels the model lists in order, as in `column("answer", levels = ["no", "maybe", "yes"])`.

namespace bmi::model {

/// The `levels =` of an item of a `data` statement, or null.
const syntax::Expr* listed_levels(const syntax::DataStatement::Item& item);

/// Makes `list` the levels of `column`, where it is called `name`. Throws if a cell is not among them.
void rank_levels(const Scope& at, const std::string& name, const data::ColumnPtr& column,
                 const syntax::Expr& list);

inline bool is_ranked(const Value& value) { return value.levels && value.levels->are_ranked(); }

/// Turns two values, of which one is ranked, into numbers in the same order, for `<` and its kind.
void compare_by_rank(const Scope& at, Value& a, Value& b, Span where);

}  // namespace bmi::model
