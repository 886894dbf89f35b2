#include "sample/modes/peaks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "sample/climb.hpp"
#include "sample/ensemble.hpp"
#include "sample/modes/held.hpp"
#include "sample/modes/valley.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

/// Climbs run side by side in batches, each knowing the peaks of the batches before.
constexpr std::size_t batch_size = 4;

// The search may spend this share of the sampler's evaluations, and so many arithmetic operations besides.
constexpr double share_of_fit = 0.02;
constexpr double free_operations = 1e6;

/// A thorough search multiplies both. The second also grows, as far, with the number of peaks.
constexpr double most_growth = 100;

constexpr std::size_t climbs_per_peak = 100;
constexpr std::size_t most_climbs = 6000;

/// So many of the nearest peaks are tried as the one that a climb has reached.
constexpr std::size_t neighbours_tried = 3;

/// A lower one must be wide to hold any mass, and then the chains meet it.
constexpr double needle_height = 4;

class Search {
 public:
  Search(const Terrain& terrain, Sampler& sampler, Effort effort)
      : terrain_(terrain),
        metric_(*sampler.chain(0).metric),
        rng_(terrain.seed, "modes"),
        step_cost_(cost_of_step(terrain.density)),
        least_growth_(effort == Effort::thorough ? most_growth : 1),
        allowance_(least_growth_ * share_of_fit * static_cast<double>(sampler.evaluations())) {
    std::vector<Held::Pin> pins;
    if (terrain.density.dimension() > few_dimensions) {
      for (const std::size_t i : terrain.scales_of_layers)
        pins.push_back({i, sampler.chain(0).state.position[i], metric_.scales()[i]});
    }
    const Held density(terrain.density, std::move(pins));
    for (std::size_t i = 0; i < batch_size; ++i) evaluators_.emplace_back(density);
  }

  void climb_from_chain(const Point& position, const Metric& metric) {
    End end = climb_from(position, metric, evaluators_.front());
    end.summit = true;  // Wherever a chain is must be accounted for.
    Peak* peak = record(std::move(end));
    if (peak && peak->foot.empty()) peak->foot = position;
  }

  std::vector<Peak> finish() && {
    for (const Point& lead : terrain_.leads) {
      if (Peak* peak = record(follow(lead))) ++peak->climbs;
    }
    allowance_ += static_cast<double>(evaluators_.front().count());
    while (climbs_ == 0 || may_go_on()) climb_batch();
    return std::move(peaks_);
  }

 private:
  struct End {
    State state;
    bool summit = false;
    bool home = false;  ///< It came within the bulk of the first chain.
    bool was_led = false;
  };

  bool may_go_on() const {
    std::size_t spent = 0;
    for (const Evaluator& evaluate : evaluators_) spent += evaluate.count();
    const double others = static_cast<double>(peaks_.size()) - 1;
    const double growth = std::clamp(others * others / 4, least_growth_, most_growth);
    return static_cast<double>(spent) < allowance_ + growth * free_operations / step_cost_ &&
           climbs_ < std::min(climbs_per_peak * peaks_.size(), most_climbs) &&
           !terrain_.deadline.has_passed();
  }

  void climb_batch() {
    std::array<Point, batch_size> starts;
    for (Point& start : starts) start = next_start();
    std::array<End, batch_size> ends;
    constexpr double worth_threads = 2e4;
    parallel_for(batch_size, step_cost_ < worth_threads ? 1 : terrain_.threads,
                 [&](std::size_t i) { ends[i] = climb_from(std::move(starts[i]), metric_, evaluators_[i]); });
    for (End& end : ends) {
      if (Peak* peak = record(std::move(end))) ++peak->climbs;
    }
  }

  /// Mostly a dispersed point. Otherwise a known peak with some coordinates dispersed or of the other sign,
  /// since modes often differ in a few parameters alone.
  Point next_start() {
    const std::size_t turn = climbs_++;
    if (pool_.empty()) {
      const std::size_t affordable = (std::size_t{1} << 14) / metric_.scales().size();
      pool_ = terrain_.disperse(std::clamp<std::size_t>(affordable, batch_size, 128), rng_);
    }
    Point start = std::move(pool_.back());
    pool_.pop_back();
    if (turn % 3 != 1) return start;

    const Peak& first = peaks_[rng_() % peaks_.size()];
    const Peak& second = peaks_[rng_() % peaks_.size()];
    const Point& known = (first.promise > second.promise ? first : second).top.position;
    const bool mirror = turn % 2 == 1;
    const double changed = turn == 1 ? 1 : std::pow(static_cast<double>(start.size()), -rng_.uniform());
    for (std::size_t i = 0; i < start.size(); ++i) {
      if (rng_.uniform() > changed) {
        start[i] = known[i];
      } else if (mirror) {
        start[i] = -known[i];
      }
    }
    return start;
  }

  End climb_from(Point start, const Metric& metric, Evaluator& evaluate) const {
    End end{terrain_.state_at(std::move(start))};
    evaluate(end.state);
    end.summit = climb_to_peak(evaluate, end.state, metric, [&](const State& state) {
      end.home = is_home(state);
      return end.home;
    });
    return end;
  }

  /// Steps that suit the chains can leap out of a narrower mode. Then the lead's own scales take it up first.
  End follow(const Point& lead) {
    Evaluator& evaluate = evaluators_.front();
    End end = climb_from(lead, metric_, evaluate);
    State start = terrain_.state_at(lead);
    evaluate(start);
    if (terrain_.needs == Needs::gradient && is_usable(start) && has_valley(evaluate, start, end.state)) {
      climb_while(evaluate, start, {metric_.scales().begin(), metric_.scales().end()}, shallow, rng_);
      end = climb_from(std::move(start.position), metric_, evaluate);
    }
    end.was_led = true;
    return end;
  }

  bool is_home(const State& state) const {
    if (peaks_.empty() || state.log_density > peaks_.front().top.log_density + shallow) return false;
    const Point round = metric_.offset(state.position, peaks_.front().top.position);
    return std::ranges::all_of(round, [](double z) { return std::abs(z) < 1; });
  }

  /// Far out, as at a shape of 1e18, rounding makes peaks in a density that has none.
  bool is_lost_in_rounding(const State& state) {
    State beside = state;
    for (double& x : beside.position) x *= 1 + 1e-15;
    evaluators_.front()(beside);
    return std::isfinite(beside.log_density) && std::abs(beside.log_density - state.log_density) > 0.1;
  }

  /// A needle on the shoulder of a broad peak has no valley beside it, and yet the chains pass it by.
  static bool is_needle_on(const Peak& peak, const End& end) {
    return end.was_led && end.state.position.size() <= few_dimensions &&
           end.state.log_density > peak.top.log_density + needle_height;
  }

  /// The peak that a climb has reached, which may be new; null if it got nowhere.
  Peak* record(End end) {
    if (end.home) return &peaks_.front();
    State& state = end.state;
    if (!is_usable(state) || (!peaks_.empty() && is_lost_in_rounding(state))) return nullptr;
    if (!end.summit &&
        state.log_density < peaks_.front().top.log_density - promise_margin(state.position.size()))
      return nullptr;

    std::vector<std::pair<double, Peak*>> nearest;
    for (Peak& peak : peaks_) {
      const Point round = metric_.offset(state.position, peak.top.position);
      nearest.emplace_back(stats::dot(round, round), &peak);
    }
    std::ranges::stable_sort(nearest, {}, &std::pair<double, Peak*>::first);
    nearest.resize(std::min(nearest.size(), neighbours_tried));
    for (const auto& [distance, peak] : nearest) {
      if (has_valley(evaluators_.front(), state, peak->top) || is_needle_on(*peak, end)) continue;
      if (state.log_density > peak->top.log_density + shallow) raise(*peak, std::move(state));
      return peak;
    }
    raise(peaks_.emplace_back(), std::move(state));
    return &peaks_.back();
  }

  void raise(Peak& peak, State state) {
    peak.scales.assign(metric_.scales().begin(), metric_.scales().end());
    if (terrain_.needs == Needs::gradient)
      peak.scales = probe_scales(evaluators_.front(), state, peak.scales, rng_);
    peak.promise = state.log_density + Metric(peak.scales).log_volume();
    peak.top = std::move(state);
  }

  const Terrain& terrain_;
  const Metric& metric_;
  Rng rng_;
  double step_cost_;
  double least_growth_;
  double allowance_;  ///< In evaluations.
  std::vector<Evaluator> evaluators_;
  std::vector<Point> pool_;
  std::vector<Peak> peaks_;  ///< The first is the first chain's.
  std::size_t climbs_ = 0;
};

}  // namespace

double promise_margin(std::size_t dimension) { return 15 + static_cast<double>(dimension) / 2; }

std::vector<Peak> find_peaks(const Terrain& terrain, Sampler& sampler, bool agree, Effort effort) {
  Search search(terrain, sampler, effort);
  const std::vector<Point> positions = sampler.positions();
  for (std::size_t i = 0; i < (agree ? 1 : positions.size()); ++i)
    search.climb_from_chain(positions[i], *sampler.chain(i).metric);
  return std::move(search).finish();
}

}  // namespace bmi::sample
