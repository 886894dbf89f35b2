#pragma once

#include <span>
#include <vector>

#include "sample/modes/mode.hpp"
#include "sample/modes/terrain.hpp"

namespace bmi::sample {

/// The separate modes that could hold mass.
struct Survey {
  std::vector<Mode> modes;  ///< The heaviest first. Empty if the chains' own has no rival.
  bool complete = true;     ///< Nothing suggests that there are more.

  /// Roughly the share of their mass in the modes that some chain has not been to.
  double missed_by(std::span<const Trace> chains) const;

  /// A point in each of the heaviest modes in turn.
  std::vector<Point> starts(std::size_t count) const;
};

/// Climbs to peaks, and sends a *scout*, a short chain, to each that could matter. Only the scouts' draws
/// decide what is a mode and what it weighs, so a peak with no mass, as in the neck of a funnel, is dropped.
/// `first` has draws of the sampler's first chain, and `agree` says whether the others' are like them.
Survey survey_modes(const Terrain& terrain, Sampler& sampler, const Trace& first, bool agree);

/// For chains that disagree, with `traces` as their draws. The one mode where most of them are, if each of
/// the rest is caught where there is next to no mass; otherwise no mode.
Survey survey_chains(Sampler& sampler, std::span<const Trace> traces);

/// Each mode's share of the mass, by its estimate.
std::vector<double> shares_of(std::span<const Mode> modes);

}  // namespace bmi::sample
