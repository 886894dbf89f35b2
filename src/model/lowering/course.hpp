#pragma once

#include <set>

#include "model/lowering/context.hpp"

// An `if` statement may depend on what earlier passes of its loop gave. So the loop is first rehearsed: only
// what its conditions need is lowered, down both branches of each such statement. That gives a guess at its
// course, which the loop then follows, and which stands if its own conditions agree.

namespace bmi::model {

/// The names that the conditions in a loop's body need, directly or through its definitions.
std::set<std::string> names_behind_conditions(const syntax::Block& body);

/// Lowers a block of the loop that is being rehearsed.
void rehearse_block(const Scope& at, const syntax::Block& block);

/// Whether the guess has a condition hold, in each pass.
std::vector<bool> follow_course(const Scope& at, const syntax::If& choice);

/// What the conditions that the loop has met come to, once it has replaced what stood for its `carried`
/// values.
Course course_taken(const Scope& at, graph::Substitution& carried);

/// Whether `taken` went as `guess` has it, in the passes that reached each statement.
bool keeps_to(const Course& taken, const Course& guess);

}  // namespace bmi::model
