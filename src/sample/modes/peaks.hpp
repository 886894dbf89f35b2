#pragma once

#include <cstddef>
#include <vector>

#include "sample/modes/terrain.hpp"

namespace bmi::sample {

/// Where some climbs ended, with a valley between it and its neighbours. It shows where to look for mass, and
/// is no evidence that there is any.
struct Peak {
  State top;
  Point scales;            ///< Of each coordinate, at the top.
  double promise = 0;      ///< The height plus a rough log volume.
  std::size_t climbs = 0;  ///< How many of those from dispersed starts ended here.
  Point foot;              ///< The position of a chain that lies under it; empty if none does.
};

/// How far one peak's promise may fall short of another's, while its mode could still matter.
double promise_margin(std::size_t dimension);

enum class Effort {
  routine,   ///< A small share of what the sampler has spent.
  thorough,  ///< A few times as much as it has, for when a second mode is known.
};

/// The peak above the first chain of `sampler`, then those above the others and those that short climbs from
/// dispersed starts reach. If the chains `agree`, the first stands for all. A thorough search repeats the
/// routine one, and goes on.
std::vector<Peak> find_peaks(const Terrain& terrain, Sampler& sampler, bool agree, Effort effort);

}  // namespace bmi::sample
