#pragma once

#include <functional>

#include "graph/traverse.hpp"
#include "model/model.hpp"

// Deriving sites from others.

namespace bmi::model {

/// Calls `visit` on each argument of a distribution and of its parts, with the rank of its domain.
void for_each_argument(dist::Distribution& d, const std::function<void(Expr&, std::size_t rank)>& visit);

/// Applies a substitution to the arguments of a site and to its density, if it has one yet.
void substitute(Site& site, graph::Substitution& substitution);

/// Whether the arguments of a site, or its density if it has one yet, depend on `leaf`.
bool depends_on(Site site, Expr leaf);

/// The site for some members of its batch only, as a batch with one axis.
Site restrict_to(Site site, const Positions& members);

}  // namespace bmi::model
