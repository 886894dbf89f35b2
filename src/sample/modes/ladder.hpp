#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sample/chain.hpp"
#include "sample/modes/reference.hpp"

// Non-reversible parallel tempering (Syed, Bouchard-Côté, Deligiannidis and Doucet 2022).

namespace bmi::sample {

/// The densities target^power reference^(1 - power), with the means of sampling them.
struct Ascent {
  const math::LogDensity& target;
  Reference reference;
  Needs needs;
  math::WholeCoordinates whole;  ///< The target's.

  /// A sampler of one of them, yet to be warmed up. Each has its own random streams.
  std::function<std::unique_ptr<Sampler>(const math::LogDensity&, std::span<const Point> starts,
                                         math::WholeCoordinates whole)>
      launch;

  std::uint64_t seed = 1;
  int threads = 0;
  Deadline deadline;
};

/// The rungs of one chain, from the reference at power 0 to the target at 1.
class Ladder {
 public:
  /// `chains` has one for each power but the first.
  Ladder(const Ascent& ascent, Point powers, std::vector<Chain*> chains, const Rng& stream);

  /// Moves every rung, and offers swaps to the even or the odd pairs of neighbours, in turn.
  Transition scan();

  /// log(target / reference) at the state of each rung.
  std::span<const double> excesses() const { return excesses_; }

  /// For each pair of neighbours, the share of swaps that are refused.
  double refusal_rate(std::size_t lower) const { return 2 * refusals_[lower] / static_cast<double>(scans_); }

 private:
  const Point& position(std::size_t rung) const {
    return rung == 0 ? bottom_ : chains_[rung - 1]->position();
  }
  void move(std::size_t rung, const Point& to);
  double excess(std::size_t rung);
  void offer_swap(std::size_t lower);

  Reference reference_;
  Point powers_;
  std::vector<Chain*> chains_;
  Evaluator evaluate_;
  Rng rng_;
  Point bottom_;
  State probe_;
  Point excesses_;
  std::vector<bool> has_been_down_;  ///< By rung: its state was at the bottom more lately than at the top.
  Point refusals_;
  std::size_t scans_ = 0;
};

/// A ladder for each chain. The chains of one rung are warmed up together, as one sampler.
struct Tower {
  Point powers;
  std::vector<std::unique_ptr<Sampler>> rungs;
  std::vector<Ladder> ladders;
};

/// A tower with a ladder for each start, whose powers and kernels are tuned.
Tower raise_tower(const Ascent& ascent, std::span<const Point> starts);

/// Tempering has weighed the modes only if this many states have come up from the bottom of a ladder.
inline constexpr std::size_t fewest_renewals = 100;

}  // namespace bmi::sample
