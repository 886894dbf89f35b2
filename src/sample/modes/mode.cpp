#include "sample/modes/mode.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sample/chain.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

constexpr std::size_t draws_compared = 200;

/// The box is wider than the draws by this share of their range, at each end.
constexpr double box_margin = 0.2;

}  // namespace

Mode::Mode(Trace seen, const Chain& chain)
    : draws(std::move(seen)),
      centre(draws.dimension),
      metric(chain.metric),
      step_size(chain.step_size),
      nearly_normal(chain.nearly_normal) {
  const double weight = 1 / static_cast<double>(draws.size());
  // The log of a mass is the mean log density plus the entropy.
  log_mass = metric->log_volume();
  for (std::size_t k = 0; k < draws.size(); ++k) {
    stats::add_scaled(centre, weight, draws.position(k));
    log_mass += weight * draws.transitions[k].log_density;
  }

  lowest_ = highest_ = place_of(draws, 0);
  for (std::size_t k = 1; k < draws.size(); ++k) {
    const Point place = place_of(draws, k);
    for (std::size_t i = 0; i < place.size(); ++i) {
      lowest_[i] = std::min(lowest_[i], place[i]);
      highest_[i] = std::max(highest_[i], place[i]);
    }
  }
  for (std::size_t i = 0; i < lowest_.size(); ++i) {
    const double margin = box_margin * (highest_[i] - lowest_[i]);
    lowest_[i] -= margin;
    highest_[i] += margin;
  }
}

/// Its round coordinates, and then its log density, which tells a spike from the slab around it.
Point Mode::place_of(const Trace& trace, std::size_t draw) const {
  Point place = metric->offset(trace.position(draw), centre);
  place.push_back(trace.transitions[draw].log_density);
  return place;
}

double Mode::share_of(const Trace& trace) const {
  const std::size_t count = std::min(trace.size(), draws_compared);
  double inside = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const Point place = place_of(trace, k * trace.size() / count);
    std::size_t i = 0;
    while (i < place.size() && place[i] >= lowest_[i] && place[i] <= highest_[i]) ++i;
    inside += i == place.size() ? 1 : 0;
  }
  return inside / static_cast<double>(count);
}

}  // namespace bmi::sample
