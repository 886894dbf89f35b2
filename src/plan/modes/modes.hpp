#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/markov/chains.hpp"
#include "plan/markov/checks.hpp"
#include "plan/markov/pilot.hpp"
#include "sample/modes/survey.hpp"

namespace bmi::plan {

/// A mixture with unknown components, or the labels of one, in a model where nothing is ordered; else null.
const model::Site* unordered_mixture(const model::Model& model);

/// For a posterior with several modes: adds a note if they may be the labellings of a mixture.
void note_swapping_labels(const model::Model& model, std::vector<std::string>& notes);

/// Watches a fit for modes that its chains have missed or cannot cross between, and makes samplers that can.
class ModeWatch {
 public:
  ModeWatch(const Problem& problem, target::Target& target, Pilot& pilot, std::vector<std::string>& notes)
      : problem_(problem), target_(target), pilot_(pilot), notes_(notes) {}

  /// A sampler to replace that of `chains`, or null if there is no call for one. The first call searches,
  /// as do a few more while the chains disagree.
  std::unique_ptr<sample::Sampler> remedy(Chains& chains, const Mixing& mixing);

  /// Whether the chains are crossing between modes, and so cannot be warmed up in the ordinary way.
  bool is_crossing() const { return crossing_ != Crossing::none; }

  /// The present remedy again, with shorter steps.
  std::unique_ptr<sample::Sampler> retune();

  /// Whether modes are known that no more draws will weigh.
  bool is_stuck() const { return stuck_; }

  /// Whether the chains reach every mode that was found, and nothing suggests that there are more.
  bool has_listed_all() const { return !stuck_ && survey_.complete && crossing_ != Crossing::tempering; }

  /// Empty unless there are several, and every coordinate is continuous.
  std::span<const sample::Mode> separate_modes() const {
    return std::span(survey_.modes).first(terrain_ && survey_.modes.size() > 1 ? survey_.modes.size() : 0);
  }

  /// Why the modes' weights are in doubt and what to try; empty if they are not.
  std::string failure(const Chains& chains, const Mixing& mixing) const;

 private:
  enum class Crossing { none, jumps, tempering };

  std::unique_ptr<sample::Sampler> search(Chains& chains, const Mixing& mixing);
  void search_given_whole(Chains& chains);

  /// Whether there are spike-and-slab moves, and the chains have been all round each mode.
  bool hops_reach_all(const Chains& chains) const;

  sample::Terrain terrain_of(const math::LogDensity& density, Point typical);
  std::unique_ptr<sample::Sampler> cross_by(Crossing crossing);
  std::unique_ptr<sample::Sampler> crossing_sampler();
  std::string finding() const;

  const Problem& problem_;
  target::Target& target_;
  Pilot& pilot_;
  std::vector<std::string>& notes_;
  std::unique_ptr<math::LogDensity> density_;
  std::optional<sample::Terrain> terrain_;  ///< Set by the search.
  sample::Survey survey_;
  Crossing crossing_ = Crossing::none;
  int searches_ = 0;
  bool stuck_ = false;
};

}  // namespace bmi::plan
