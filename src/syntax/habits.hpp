#pragma once

#include <string_view>

#include "syntax/explain.hpp"

namespace bmi::syntax {

/// A syntax error and the line around it.
struct Failure {
  Span token;  ///< What was found; empty at the end of a line.
  Expected expected;
  std::string_view before;  ///< The line up to the token, without its indentation.
  std::string_view after;   ///< The line from the token on.

  std::string_view line() const { return {before.data(), before.size() + after.size()}; }

  /// The span of a view into the source.
  Span span_of(std::string_view part) const;
};

/// Throws, with bmi's spelling as the hint, if the failure comes from a habit of Stan, BUGS, R or Python, or
/// from a word processor's punctuation.
void diagnose_habit(const Failure& failure);

}  // namespace bmi::syntax
