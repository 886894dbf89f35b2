#include "sample/warm_up.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "sample/learn_metric.hpp"

namespace bmi::sample {
namespace {

/// The draws in a round, by how many rounds in a row the log density has been level.
constexpr std::array<std::size_t, 7> round_lengths = {10, 20, 35, 50, 70, 100, 100};
constexpr std::size_t fewest_level_rounds = 3;
constexpr std::size_t last_round_length = 40;
constexpr std::size_t most_rounds = 150;

// Gradients give a normal's metric exactly, from few draws, and its step size is as easy.
constexpr std::size_t fewest_level_rounds_if_normal = 2;
constexpr std::size_t last_draws_if_normal = 60;  ///< Over all the chains, which share the step size.
constexpr std::size_t shortest_last_round = 15;

/// A metric that moves less than this `distance` in a round has settled.
constexpr double settled_distance = 0.05;

/// Learning a metric may cost as much as this many draws of each chain that will use it.
constexpr double learning_in_draws = 50;

class Schedule {
 public:
  Schedule(Ensemble& chains, const WarmUp& request, bool fresh)
      : chains_(chains),
        request_(request),
        round_(fresh ? 0 : most_rounds / 2),
        level_rounds_(fresh ? 0 : fewest_level_rounds),
        best_levels_(chains.size(), -std::numeric_limits<double>::infinity()) {
    report_.recent.assign(chains.size(), Trace{.dimension = chains[0].position().size()});
    if (!fresh) std::fill(best_levels_.begin(), best_levels_.end(), std::numeric_limits<double>::infinity());
  }

  WarmUpReport run() && {
    std::size_t left = request_.draws ? *request_.draws - last_length() : SIZE_MAX;
    while (left > 0 && (request_.draws || !is_tuned())) {
      std::size_t length = next_length();
      if (left < 2 * length) length = left;
      left -= length;
      if (!run_round(length, false)) return std::move(report_);
      meet();
    }
    if (last_length() > 0 && run_round(last_length(), true)) {
      share_step_size();
      judge_normality();
    }
    return std::move(report_);
  }

 private:
  std::size_t last_length() const {
    if (request_.draws) return std::max(std::min(*request_.draws, shortest_last_round), *request_.draws / 5);
    if (!normal_) return last_round_length;
    return std::clamp(last_draws_if_normal / chains_.size(), shortest_last_round, last_round_length);
  }

  bool is_tuned() const {
    if (normal_ && level_rounds_ >= fewest_level_rounds_if_normal) return true;
    return (level_rounds_ >= fewest_level_rounds && movement_ < settled_distance) ||
           level_rounds_ >= round_lengths.size() || round_ >= most_rounds;
  }

  std::size_t next_length() const {
    if (level_rounds_ == 0) return round_lengths.front() + round_ / 8;
    return chains_.pace() * round_lengths[std::min(level_rounds_, round_lengths.size() - 1)];
  }

  /// False if the deadline cut it short.
  bool run_round(std::size_t length, bool last) {
    const Stage stage{
        .round = round_++, .travelling = level_rounds_ == 0 && !last, .last = last, .rough = rough_};
    const std::size_t before = chains_.evaluations();
    earlier_ = std::exchange(windows_, std::vector<Window>(chains_.size()));
    chains_.for_each_chain(length, [&](std::size_t i) {
      Chain& chain = chains_[i];
      Trace& recent = report_.recent[i];
      chain.begin_round(stage);
      for (std::size_t k = 0; k < length && !request_.deadline.has_passed(); ++k) {
        chain.sweep(true);
        const Transition transition = chain.tune();
        windows_[i].add(chain.state, transition);
        request_.deadline.advance();
        if (k + request_.keep < length) continue;
        recent.transitions.push_back(transition);
        const Point& position = chain.position();
        recent.positions.insert(recent.positions.end(), position.begin(), position.end());
      }
      chain.end_round();
      keep_last(recent, request_.keep);
    });
    request_.deadline.throw_if_cancelled();
    std::size_t done = length;
    for (const Window& window : windows_) done = std::min(done, window.transitions.size());
    report_.draws += done;
    steps_per_draw_ =
        static_cast<double>(chains_.evaluations() - before) / static_cast<double>(length * chains_.size());
    return done == length;
  }

  static void keep_last(Trace& trace, std::size_t count) {
    const auto dropped = static_cast<std::ptrdiff_t>(trace.size() - std::min(count, trace.size()));
    trace.transitions.erase(trace.transitions.begin(), trace.transitions.begin() + dropped);
    trace.positions.erase(trace.positions.begin(),
                          trace.positions.begin() + dropped * static_cast<std::ptrdiff_t>(trace.dimension));
  }

  void meet() {
    // The log density of a normal has sd √(d/2). The calmest chain shows whether this target's is larger.
    double noise = std::numeric_limits<double>::infinity();
    for (const Window& window : windows_) noise = std::min(noise, window.log_density_sd());
    noise = std::max(noise, std::sqrt(static_cast<double>(chains_[0].position().size()) / 2));

    std::vector<double> levels;
    bool rising = false;
    for (std::size_t i = 0; i < chains_.size(); ++i) {
      levels.push_back(windows_[i].mean_log_density());
      rising = rising || levels[i] - best_levels_[i] > (level_rounds_ < 2 ? 1.5 : 3) * noise;
      best_levels_[i] = std::max(best_levels_[i], levels[i]);
    }
    level_rounds_ = rising ? 0 : level_rounds_ + 1;
    if (level_rounds_ < 2) earlier_.clear();
    rough_ = level_rounds_ >= 2 && (rough_ || std::ranges::any_of(windows_, &Window::has_divergence));

    const auto [lowest, highest] = std::minmax_element(levels.begin(), levels.end());
    together_ = *highest - *lowest < 10 + 6 * noise;
    movement_ = 0;
    if (together_) {
      learn(0, chains_.size());
    } else {
      for (std::size_t i = 0; i < chains_.size(); ++i) learn(i, i + 1);
      if (!rising || round_ % 10 == 0)
        rescue_strays(levels, static_cast<std::size_t>(highest - levels.begin()));
    }
    judge_normality();
  }

  void judge_normality() {
    normal_ = chains_.dimension() > 0 && together_ && level_rounds_ > 0 &&
              is_nearly_normal(windows_, *chains_[0].metric);
    for (std::size_t i = 0; i < chains_.size(); ++i) chains_[i].nearly_normal = normal_;
    if (normal_) rough_ = false;  // An earlier metric was to blame.
  }

  /// Gives the chains from `first` up to `end` one metric, from their recent windows.
  void learn(std::size_t first, std::size_t end) {
    if (chains_.dimension() == 0) return;
    std::vector<const Window*> evidence;
    for (std::size_t i = first; i < end; ++i) {
      evidence.push_back(&windows_[i]);
      if (!earlier_.empty()) evidence.push_back(&earlier_[i]);
    }
    const double draws = static_cast<double>(end - first) * (level_rounds_ == 0 ? 10 : learning_in_draws);
    const Budget budget{.step = chains_.step_cost(),
                        .learning = draws * steps_per_draw_ * chains_.step_cost(),
                        .may_bend = level_rounds_ >= 2};
    const auto metric =
        std::make_shared<const Metric>(learn_metric(evidence, *chains_[first].metric, budget));
    movement_ = std::max(movement_, distance(*chains_[first].metric, *metric));
    for (std::size_t i = first; i < end; ++i) chains_[i].metric = metric;
  }

  /// Restarts from the leader each chain that is caught where there is next to no mass. Height alone would
  /// not show that, since a low, wide mode can hold more than a tall, narrow one.
  void rescue_strays(const std::vector<double>& levels, std::size_t leader) {
    const double hopeless = 30 + 2 * static_cast<double>(chains_[0].position().size());
    for (std::size_t i = 0; i < chains_.size(); ++i) {
      const double lower_by = levels[leader] - levels[i];
      const double wider_by = chains_[i].metric->log_volume() - chains_[leader].metric->log_volume();
      if (lower_by - std::max(wider_by, 0.0) < hopeless) continue;
      chains_[i].join(chains_[leader]);
      best_levels_[i] = levels[leader];
      level_rounds_ = 0;
    }
  }

  /// Averages away the noise of short tuning, but leaves alone a chain that needs a much smaller step.
  void share_step_size() {
    if (!together_) return;
    double mean_log = 0;
    for (std::size_t i = 0; i < chains_.size(); ++i) mean_log += std::log(chains_[i].step_size);
    const double shared = std::exp(mean_log / static_cast<double>(chains_.size()));
    for (std::size_t i = 0; i < chains_.size(); ++i) {
      if (std::abs(std::log(chains_[i].step_size / shared)) < 1) chains_[i].step_size = shared;
    }
  }

  Ensemble& chains_;
  const WarmUp& request_;
  WarmUpReport report_;
  std::size_t round_;
  std::size_t level_rounds_;
  std::vector<double> best_levels_;  ///< The highest mean log density of any round, by chain.
  std::vector<Window> windows_;      ///< The latest round, by chain.
  std::vector<Window> earlier_;      ///< The round before, if it was level too.
  double steps_per_draw_ = 0;
  double movement_ = std::numeric_limits<double>::infinity();
  bool rough_ = false;
  bool normal_ = false;    ///< Under the latest metric, the posterior is nearly a standard normal.
  bool together_ = false;  ///< The chains are at one height, and share a metric.
};

}  // namespace

WarmUpReport run_warm_up(Ensemble& chains, const WarmUp& request, bool fresh) {
  return Schedule(chains, request, fresh).run();
}

}  // namespace bmi::sample
