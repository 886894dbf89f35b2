#pragma once

#include <span>

#include "base/rng.hpp"
#include "math/objective.hpp"
#include "sample/optimise/summit.hpp"

namespace bmi::sample {

struct Search {
  Summit best;
  std::vector<Summit> others;  ///< The other distinct places where ascents ended, without their axes.
  std::size_t starts = 0;
  bool is_complete = true;  ///< The deadline did not cut it short.
};

/// Ascends from each of `starts`, of which there is at least one; then from near the ends of the `scalars`,
/// which are coordinates; then from points scattered ever more widely about the best summit so far. The first
/// peak of a concave objective ends the search.
Search maximise(math::Objective& objective, std::span<const Point> starts,
                std::span<const std::size_t> scalars, Rng& rng, const Deadline& deadline);

/// Whether two summits are equally high, as far as a search can tell.
bool are_tied(const Summit& a, const Summit& b);

}  // namespace bmi::sample
