#pragma once

#include "exact/algebra/obstacle.hpp"
#include "exact/blocks/block.hpp"
#include "exact/solve.hpp"

// Puts a failure of the algebra into a statistician's words.

namespace bmi::exact {

/// The obstacle is in the density of `site`.
Declined explain(const Obstacle& obstacle, const model::Site& site, const Unknowns& unknowns);

/// Throws `Error` if the mismatch shows that the posterior is improper.
Declined explain(const Mismatch& mismatch, const model::Model& model, const Unknowns& unknowns);

/// Throws the error that a parameter with an improper prior is left free.
[[noreturn]] void fail_not_pinned_down(const model::Site& site);

/// "a", "a and b", "a, b and c", and a count in place of a long list.
std::string listed(std::vector<std::string> items);

}  // namespace bmi::exact
