#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/deadline.hpp"
#include "math/log_density.hpp"
#include "math/whole_coordinates.hpp"

namespace bmi::sample {

class Chain;

using Point = std::vector<double>;

/// How one draw came about. Metropolis-Hastings sets the first three alone.
struct Transition {
  double log_density = 0;  ///< lp__
  double acceptance = 0;   ///< accept_stat__
  double step_size = 0;    ///< stepsize__
  double energy = 0;       ///< energy__
  int depth = 0;           ///< treedepth__
  int leapfrogs = 0;       ///< n_leapfrog__
  bool divergent = false;  ///< divergent__
  bool met_wall = false;   ///< It stopped where the density is zero, which is no fault of the integrator.
  bool renewed = false;    ///< Under tempering, a state has come all the way up the ladder.
};

/// Successive draws of one chain, on unconstrained space.
struct Trace {
  std::size_t dimension = 0;
  std::vector<double> positions;  ///< The first draw's coordinates, then the second's, and so on.
  std::vector<Transition> transitions;

  std::size_t size() const { return transitions.size(); }
  std::span<const double> position(std::size_t draw) const {
    return std::span(positions).subspan(draw * dimension, dimension);
  }
};

/// A coordinate whose density may have a narrow peak at `centre`, on top of a wide one.
struct Spike {
  std::size_t coordinate;
  double centre;
};

struct Settings {
  std::uint64_t seed = 1;
  std::uint64_t attempt = 0;   ///< Gives each of a fit's successive samplers its own random streams.
  int threads = 0;             ///< 0 is every core. The draws do not depend on it.
  double target_accept = 0.8;  ///< For NUTS.
  int max_depth = 10;          ///< For NUTS.
  bool split_steps = false;    ///< For NUTS: a step that is too long for where it is becomes several.
  std::vector<Spike> spikes;   ///< For NUTS: each transition comes with hops into and out of these.

  /// For NUTS: on a nearly normal posterior, most trajectories may have a length that is set beforehand.
  bool may_glide = false;

  /// These coordinates are moved by Gibbs and Metropolis steps before each transition of the others.
  math::WholeCoordinates whole;
};

struct WarmUp {
  std::optional<std::size_t> draws;     ///< Per chain, and may be 0. Unset: as many as adaptation needs.
  std::optional<double> target_accept;  ///< For NUTS: replaces that of `Settings` from now on.
  std::size_t keep = 0;                 ///< How many of each chain's last draws to return.
  Deadline deadline;
};

struct WarmUpReport {
  std::size_t draws = 0;        ///< Per chain.
  std::size_t evaluations = 0;  ///< Of the density or its gradient, over all chains.
  std::vector<Trace> recent;  ///< By chain: at most `WarmUp::keep` draws, which are not yet posterior draws.
};

/// Markov chains that adapt together and then run apart.
///
/// To change the parameterisation, map `positions()` and make a new sampler that starts from them. To answer
/// divergences, warm up again with a higher `target_accept`.
class Sampler {
 public:
  virtual ~Sampler() = default;

  /// Tunes the kernel. Call it before `draw`; a later call goes on from what the earlier ones learned.
  virtual WarmUpReport warm_up(const WarmUp& request) = 0;

  /// The next `count` draws of each chain, or fewer, but equally many, if the deadline passes. The sampler
  /// keeps no copy, and drawing in batches gives the same draws as drawing at once.
  virtual std::vector<Trace> draw(std::size_t count, const Deadline& deadline = {}) = 0;

  /// Where each chain is now.
  virtual std::vector<Point> positions() const = 0;

  /// Evaluations of the density so far, by all chains.
  virtual std::size_t evaluations() const = 0;

  // For building samplers on top of this one.

  virtual Chain& chain(std::size_t which) = 0;

  /// Makes each later draw by `move`, in place of the chain's kernel. Chains call it side by side.
  using Move = std::function<Transition(std::size_t which, Chain& chain)>;
  virtual void move_by(Move move) = 0;
};

/// The no-U-turn sampler, with one chain for each start. The density is cloned, and has at least one
/// dimension; it and its gradient are finite at every start.
std::unique_ptr<Sampler> make_nuts(const math::LogDensity& density, std::span<const Point> starts,
                                   const Settings& settings);

/// Adaptive random-walk Metropolis-Hastings, likewise. It never asks for a gradient.
std::unique_ptr<Sampler> make_metropolis(const math::LogDensity& density, std::span<const Point> starts,
                                         const Settings& settings);

}  // namespace bmi::sample
