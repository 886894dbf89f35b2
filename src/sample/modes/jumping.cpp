#include "sample/modes/jumping.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sample/chain.hpp"
#include "stats/split_chains.hpp"
#include "stats/vectors.hpp"

// The state gains a label, drawn from the responsibilities r(x) of a mixture fitted to the modes, so that the
// joint density is p(x) r_label(x) (Pompe, Holmes and Łatuszyński 2020). Every move keeps that invariant.

namespace bmi::sample {
namespace {

constexpr int jumps_per_draw = 6;
constexpr double degrees_of_freedom = 8;
constexpr double least_acceptance = 0.003;

std::size_t choose(std::span<const double> probabilities, Rng& rng) {
  double left = rng.uniform();
  std::size_t which = 0;
  while (which + 1 < probabilities.size() && (left -= probabilities[which]) > 0) ++which;
  return which;
}

/// A mixture of Student t distributions, one for each mode.
class Atlas {
 public:
  explicit Atlas(std::span<const Mode> modes)
      : modes_(modes.begin(), modes.end()), weights_(shares_of(modes)) {
    // Every mode is offered often, in case its estimate is far too low.
    for (double& weight : weights_) weight = 0.7 * weight + 0.3 / static_cast<double>(modes.size());
    for (const Mode& mode : modes) log_volumes_.push_back(mode.metric->log_volume());
  }

  /// A state, and the responsibilities there.
  struct Place {
    State state;
    Point responsibilities;
  };

  Place locate(State state) const {
    const double power = (degrees_of_freedom + static_cast<double>(state.position.size())) / 2;
    Point shares;
    for (std::size_t i = 0; i < modes_.size(); ++i) {
      const Point round = modes_[i].metric->offset(state.position, modes_[i].centre);
      shares.push_back(-log_volumes_[i] - power * std::log1p(stats::dot(round, round) / degrees_of_freedom));
    }
    const double largest = std::ranges::max(shares);
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = weights_[i] * std::exp(shares[i] - largest);
    const double total = stats::sum(shares);
    for (double& share : shares) share /= total;
    return {std::move(state), std::move(shares)};
  }

  /// The point that lies in the mode `to` as `here` does in `from`, or opposite, and the odds of accepting
  /// it.
  std::pair<Place, double> propose(const Place& here, std::size_t from, std::size_t to, Evaluator& evaluate,
                                   Rng& rng) const {
    const Point round = modes_[from].metric->offset(here.state.position, modes_[from].centre);
    Point step(round.size());
    modes_[to].metric->stretch(round, step);
    State state{modes_[to].centre, here.state.gradient};
    stats::add_scaled(state.position, rng.uniform() < 0.5 ? -1 : 1, step);
    evaluate(state);
    if (!is_usable(state)) return {here, 0};
    Place there = locate(std::move(state));
    const auto level = [&](const Place& place, std::size_t mode) {
      return place.state.log_density + std::log(place.responsibilities[mode] / weights_[mode]) +
             log_volumes_[mode];
    };
    const double odds = std::exp(level(there, to) - level(here, from));
    return {std::move(there), odds};
  }

  Transition advance(Chain& chain) const {
    Place here = locate(chain.state);
    std::size_t label = choose(here.responsibilities, chain.rng);
    for (int jump = 0; jump < jumps_per_draw; ++jump) {
      const std::size_t to = choose(weights_, chain.rng);
      if (to == label) continue;
      auto [there, odds] = propose(here, label, to, chain.evaluate, chain.rng);
      if (!(chain.rng.uniform() < odds)) continue;
      here = std::move(there);
      label = to;
    }

    // The kernel is reversible for p, so it serves as a proposal for p r.
    chain.state = here.state;
    chain.metric = modes_[label].metric;
    chain.step_size = modes_[label].step_size;
    chain.nearly_normal = modes_[label].nearly_normal;
    Transition transition = chain.advance();
    if (!(chain.rng.uniform() * here.responsibilities[label] < locate(chain.state).responsibilities[label])) {
      chain.state = std::move(here.state);
      transition.log_density = chain.state.log_density;
    }
    return transition;
  }

 private:
  std::vector<Mode> modes_;
  Point weights_;
  Point log_volumes_;
};

bool has_drifted(const Trace& scout) {
  constexpr double fewest_effective = 20;
  Point series(scout.size() / 2 * 2);
  for (std::size_t i = 0; i < scout.dimension; ++i) {
    for (std::size_t k = 0; k < series.size(); ++k) series[k] = scout.position(k)[i];
    if (stats::SplitChains(series, series.size() / 2).effective_size() < fewest_effective) return true;
  }
  return false;
}

/// Scouts that drift into one another's ground have found stretches of a bent ridge, which goes on beyond
/// them. Jumps between those would mix well, and so hide that no chain goes farther.
bool lie_on_a_ridge(std::span<const Mode> modes) {
  constexpr double touching = 0.1;
  return std::ranges::any_of(modes, [&](const Mode& mode) {
    const auto touches = [&](const Mode& other) {
      return &other != &mode && mode.share_of(other.draws) > touching;
    };
    return std::ranges::any_of(modes, touches) && has_drifted(mode.draws);
  });
}

}  // namespace

bool jumps_connect(const Terrain& terrain, std::span<const Mode> modes) {
  if (lie_on_a_ridge(modes)) return false;
  const Atlas atlas(modes);
  Evaluator evaluate(terrain.density);
  Rng rng(terrain.seed, "trial jumps");
  const auto is_open = [&](std::size_t from, std::size_t to) {
    const Trace& draws = modes[from].draws;
    double wanted = least_acceptance * static_cast<double>(draws.size());
    for (std::size_t k = 0; k < draws.size() && wanted > 0; ++k) {
      State state = terrain.state_at({draws.position(k).begin(), draws.position(k).end()});
      state.log_density = draws.transitions[k].log_density;
      const double odds = atlas.propose(atlas.locate(std::move(state)), from, to, evaluate, rng).second;
      if (odds > 0) wanted -= std::min(odds, 1.0);
    }
    return wanted <= 0;
  };
  for (std::size_t other = 1; other < modes.size(); ++other) {
    if (!is_open(other, 0) && !is_open(0, other)) return false;
  }
  return true;
}

std::unique_ptr<Sampler> make_jumping(const Terrain& terrain, const Survey& survey, std::size_t chains) {
  constexpr std::size_t forgetting_draws = 50;
  auto sampler = terrain.launch(terrain.density, survey.starts(chains));
  sampler->warm_up({.draws = 0});
  sampler->move_by([atlas = Atlas(survey.modes)](std::size_t, Chain& chain) { return atlas.advance(chain); });
  sampler->draw(forgetting_draws, terrain.deadline);
  return sampler;
}

}  // namespace bmi::sample
