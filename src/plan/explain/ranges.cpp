#include "plan/explain/ranges.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "exec/program.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using Kind = dist::Support::Kind;

/// One end of a range.
struct End {
  double widest = 0;
  std::string words;  ///< Empty if it is open.
};

/// `proven` is the same end of the parameter's own range, and `side` is -1 for the lower end.
End end_of(Expr bound, double proven, double side) {
  if (bound && bound->varies) return {proven, "a bound that other parameters set"};
  if (bound && bound->size > 0) {
    const auto [least, most] = std::ranges::minmax(*exec::evaluate(bound));
    proven = side < 0 ? std::max(proven, least) : std::min(proven, most);
    if (least != most) return {proven, "a bound of each element's own"};
  }
  return {proven, std::isinf(proven) ? "" : format("{:.10g}", proven + 0.0)};
}

std::string interval(const End& lower, const End& upper) {
  if (lower.words.empty()) return upper.words.empty() ? "any real number" : "below " + upper.words;
  if (upper.words.empty()) return lower.words == "0" ? "positive" : "above " + lower.words;
  return format("between {} and {}", lower.words, upper.words);
}

std::string whole_numbers(const End& lower, const End& upper) {
  if (lower.words.empty()) return "whole numbers" + (upper.words.empty() ? "" : " up to " + upper.words);
  return format("whole numbers from {} {}", lower.words, upper.words.empty() ? "up" : "to " + upper.words);
}

std::string in_words(Kind kind, const End& lower, const End& upper) {
  switch (kind) {
    case Kind::real:
    case Kind::real_vector: return interval(lower, upper);
    case Kind::integer: return whole_numbers(lower, upper);
    case Kind::ascending: return interval(lower, upper) + ", in ascending order";
    case Kind::simplex: return "probabilities that sum to 1";
    case Kind::counts: return "counts with a fixed total";
    case Kind::correlation: return "a correlation matrix";
    case Kind::positive_definite: break;
  }
  return "a positive definite matrix";
}

}  // namespace

DescribedRange describe_range(Expr value, const dist::Support& support) {
  const End lower = end_of(support.lower, value->range.lower, -1);
  const End upper = end_of(support.upper, value->range.upper, 1);
  return {lower.widest, upper.widest, in_words(support.kind, lower, upper)};
}

}  // namespace bmi::plan
