#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

/// A `~` statement: a likelihood if its left side is data, and otherwise the prior of a new parameter.
void lower_draw(const Scope& at, const syntax::Draw& draw, Span where);

/// The range of a parameter with this prior. Throws if a parameter cannot have it.
graph::Range parameter_range(graph::Graph& graph, const dist::Distribution& prior, Span where);

}  // namespace bmi::model
