#include "sample/spikes.hpp"

#include <cmath>
#include <utility>

namespace bmi::sample {

void hop_across(std::span<const Spike> spikes, State& state, Evaluator& evaluate, Rng& rng) {
  constexpr std::size_t hops_per_spike = 8;
  constexpr double largest_log_factor = 9.2;
  State proposal;
  for (std::size_t hop = 0; hop < hops_per_spike * spikes.size(); ++hop) {
    const auto [coordinate, centre] = spikes[rng() % spikes.size()];
    const double log_factor = largest_log_factor * (2 * rng.uniform() - 1);
    const double sign = rng.uniform() < 0.5 ? -1 : 1;
    proposal = state;
    proposal.position[coordinate] =
        centre + sign * std::exp(log_factor) * (state.position[coordinate] - centre);
    evaluate(proposal);
    if (is_usable(proposal) && state.log_density - proposal.log_density - log_factor < rng.exponential())
      std::swap(state, proposal);
  }
}

}  // namespace bmi::sample
