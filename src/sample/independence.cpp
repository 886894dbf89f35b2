#include "sample/independence.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/parallel.hpp"
#include "sample/ensemble.hpp"
#include "stats/tails.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

// Over all chains.
constexpr std::size_t fewest_probe_draws = 240;
constexpr std::size_t probe_draws_per_dimension = 8;
constexpr std::size_t pilot_proposals = 480;

/// A pilot that takes fewer arithmetic operations than this is not worth starting threads for.
constexpr double threaded_pilot = 1e7;

/// NUTS makes one draw in so many. It goes where the proposal does not, and diverges in a funnel's neck.
constexpr std::size_t draws_per_nuts = 16;

constexpr std::size_t most_proposals = 10;
constexpr double least_acceptance = 0.6;

// Past these, the posterior tends to have a curved tail or a neck, where the weights are far greater still.
constexpr double most_log_weight_variance = 0.18;
constexpr double most_pilot_weight = 7;

// A weight w holds a chain for about w proposals. In draws, that may be so long in the pilot, and afterwards.
constexpr double longest_pilot_hold = 3;
constexpr double longest_hold = 20;

// Weights with a Pareto shape above 0.7 cannot be averaged (Vehtari et al. 2024), but the shape of weights
// that are all near 1 says nothing.
constexpr std::size_t tail_length = 60;
constexpr double heaviest_shape = 0.7;
constexpr double harmless_weight = 4;

constexpr double value_per_gradient = 0.5;  ///< In cost.
constexpr double nuts_ess_per_draw = 0.65;

/// The worst quantity, in its tail, suffers this many times the average quantity's correlation.
constexpr double pessimism = 2;

double variance_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = stats::sum(values) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / count;
}

bool has_heavy_tail(std::span<const double> ascending) {
  if (ascending.back() < harmless_weight) return false;
  std::vector<double> exceedances(ascending.end() - tail_length, ascending.end());
  for (double& weight : exceedances) weight -= ascending[ascending.size() - tail_length - 1];
  return !(stats::pareto_shape(exceedances) <= heaviest_shape);
}

/// The posterior mean of `f` of the chance that a proposal is rejected, from the pilot's weights.
template <typename Function>
double mean_over_rejection(std::span<const double> ascending, const Function& f) {
  const auto count = static_cast<double>(ascending.size());
  double lighter = 0;
  double total = 0;
  for (double rank = 0; const double weight : ascending) {
    if (weight > 0) total += weight * f((rank - lighter / weight) / count);
    lighter += weight;
    ++rank;
  }
  return total / count;
}

}  // namespace

std::size_t Independence::probe_length(std::size_t dimension, std::size_t chains) {
  return (std::max(fewest_probe_draws, probe_draws_per_dimension * dimension) + chains - 1) / chains;
}

Independence::Independence(Sampler& nuts, const math::LogDensity& density, const Settings& settings)
    : sampler_(nuts),
      settings_(settings),
      density_cost_(density.cost()),
      step_cost_(cost_of_step(density)),
      warm_up_evaluations_(nuts.evaluations()),
      walkers_(nuts.positions().size()) {
  for (Walker& walker : walkers_) walker.candidate.position.resize(density.dimension());
  sampler_.move_by([this](std::size_t which, Chain& chain) {
    const Transition transition = chain.advance();
    walkers_[which].probe.push_back(chain.state);
    walkers_[which].in_doubt |= transition.divergent || transition.met_wall;
    return transition;
  });
}

bool Independence::take_over(std::size_t draws, double storing_cost) {
  sampler_.move_by({});
  std::vector<State> probe;
  for (Walker& walker : walkers_) std::ranges::move(walker.probe, std::back_inserter(probe));
  if (is_in_doubt() || probe.size() < fewest_probe_draws) return false;
  const double nuts_steps =
      static_cast<double>(sampler_.evaluations() - warm_up_evaluations_) / static_cast<double>(probe.size());
  const double fixed_cost = storing_cost + step_cost_ * static_cast<double>(sampler_.evaluations()) /
                                               static_cast<double>(draws * walkers_.size());

  proposal_ = FittedProposal::fit(probe);
  if (!proposal_) return false;
  std::vector<double> probe_weights;
  for (const State& state : probe) probe_weights.push_back(log_weight_at(state));
  if (!(variance_of(probe_weights) < most_log_weight_variance)) return false;

  const std::vector<double> weights = pilot_weights();
  if (!all_finite(weights) || has_heavy_tail(weights)) return false;
  if (mean_over_rejection(weights, [](double chance) { return 1 - chance; }) < least_acceptance) return false;
  // Mass that the proposal misses does not show in its own draws, but gives those of NUTS great weights.
  const double heaviest =
      std::max(weights.back(), std::exp(std::ranges::max(probe_weights) - log_mean_weight_));
  if (heaviest > most_pilot_weight) return false;
  proposals_ = best_proposals(weights, heaviest, nuts_steps, fixed_cost);
  if (proposals_ == 0) return false;

  for (std::size_t i = 0; i < walkers_.size(); ++i)
    walkers_[i].log_weight = log_weight_at(sampler_.chain(i).state);
  sampler_.move_by([this](std::size_t which, Chain& chain) { return move(walkers_[which], chain); });
  return true;
}

bool Independence::is_in_doubt() const { return std::ranges::any_of(walkers_, &Walker::in_doubt); }

void Independence::hand_back() {
  sampler_.move_by({});
  for (std::size_t i = 0; i < walkers_.size(); ++i) sampler_.chain(i).evaluate(sampler_.chain(i).state);
}

double Independence::log_weight_at(const State& state) const {
  return state.log_density - proposal_->log_density(state.position) - log_mean_weight_;
}

/// Draws the walker's candidate, and returns its log weight.
double Independence::propose(Walker& walker, Chain& chain, Rng& rng) const {
  const double log_proposal = proposal_->draw(walker.candidate.position, rng);
  chain.evaluate(walker.candidate);
  if (!std::isfinite(walker.candidate.log_density)) return -HUGE_VAL;
  return walker.candidate.log_density - log_proposal - log_mean_weight_;
}

/// Ascending. It sets the scale of all weights.
std::vector<double> Independence::pilot_weights() {
  const std::size_t each = (pilot_proposals + walkers_.size() - 1) / walkers_.size();
  std::vector<double> weights(each * walkers_.size());
  const int threads = density_cost_ * pilot_proposals < threaded_pilot ? 1 : settings_.threads;
  parallel_for(walkers_.size(), threads, [&](std::size_t i) {
    Rng rng(settings_.seed, "independence pilot", i);
    for (std::size_t k = 0; k < each; ++k)
      weights[i * each + k] = propose(walkers_[i], sampler_.chain(i), rng);
  });
  std::ranges::sort(weights);
  const double top = weights.back();
  for (double& weight : weights) weight = std::exp(weight - top);
  const double mean = stats::sum(weights) / static_cast<double>(weights.size());
  for (double& weight : weights) weight /= mean;
  log_mean_weight_ = top + std::log(mean);
  return weights;
}

/// The number of proposals a draw that makes an effective draw cheapest; 0 if NUTS is cheaper still.
std::size_t Independence::best_proposals(std::span<const double> weights, double heaviest, double nuts_steps,
                                         double fixed_cost) const {
  const double proposal_cost = value_per_gradient * density_cost_ + proposal_->cost();
  const double guard_cost = (nuts_steps + 1) * step_cost_ / draws_per_nuts;
  double least = (fixed_cost + nuts_steps * step_cost_) / nuts_ess_per_draw;
  std::size_t best = 0;
  for (std::size_t proposals = 1; proposals <= most_proposals; ++proposals) {
    const auto count = static_cast<double>(proposals);
    if (heaviest > longest_pilot_hold * count) continue;
    const double correlation = mean_over_rejection(weights, [&](double chance) {
      const double stay = std::pow(chance, count);
      return 2 * stay / (1 - stay);
    });
    const double cost = (fixed_cost + guard_cost + count * proposal_cost) * (1 + pessimism * correlation);
    if (cost >= least) continue;
    least = cost;
    best = proposals;
  }
  return best;
}

Transition Independence::move(Walker& walker, Chain& chain) const {
  const double limit = std::log(longest_hold * static_cast<double>(proposals_));
  if (++walker.draws % draws_per_nuts == 0) {
    chain.evaluate(chain.state);  // Proposals leave the gradient behind.
    const Transition transition = chain.advance();
    walker.log_weight = log_weight_at(chain.state);
    walker.in_doubt |= transition.divergent || transition.met_wall || !(walker.log_weight < limit);
    return transition;
  }
  double accepted = 0;
  for (std::size_t k = 0; k < proposals_; ++k) {
    const double log_weight = propose(walker, chain, chain.rng);
    walker.in_doubt |= log_weight > limit;
    if (!(walker.log_weight - log_weight < chain.rng.exponential())) continue;
    std::swap(chain.state.position, walker.candidate.position);
    chain.state.log_density = walker.candidate.log_density;
    walker.log_weight = log_weight;
    ++accepted;
  }
  return {.log_density = chain.state.log_density, .acceptance = accepted / static_cast<double>(proposals_)};
}

}  // namespace bmi::sample
