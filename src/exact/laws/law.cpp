#include "exact/laws/law.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/format.hpp"
#include "exact/laws/bisect.hpp"
#include "math/special.hpp"

namespace bmi::exact {

double Law::at(double x) const {
  return std::exp(log_mass({support().lower, is_discrete() ? std::floor(x) + 0.5 : x}));
}

double Law::quantile(double below) const { return invert(std::log(below), false, mean()); }

double Law::upper_quantile(double above) const {
  constexpr double smallest_kept = 1e-3;
  if (above >= smallest_kept) return quantile(1 - above);
  return invert(std::log(above), true, quantile(1 - smallest_kept));
}

// Newton's method on the log of the tail, inside a bracket that is halved whenever a step would leave it.
double Law::invert(double target, bool above, double start) const {
  constexpr int max_newton_steps = 40;
  auto [low, high] = support();
  if (target == -math::infinity) return above ? high : low;
  double x = start;
  for (int step = 0;; ++step) {
    if (step >= max_newton_steps || !(x > low && x < high)) x = midpoint(low, high);
    if (x <= low || x >= high) return x;
    const double tail = above ? log_above(x) : log_below(x);
    const double excess = above ? target - tail : tail - target;
    (excess > 0 ? high : low) = x;
    const double move = excess * std::exp(tail - log_density(x));
    if (std::abs(excess) < 1e-6 && std::abs(move) <= 1e-12 * std::abs(x)) return x - move;
    x -= move;
  }
}

double Law::log_mass(Interval between) const {
  const auto [first, last] = support();
  const double from = std::max(between.lower, first);
  const double to = std::min(between.upper, last);
  if (!(from < to)) return -math::infinity;
  if (from == first) return to == last ? 0 : log_below(to);
  if (to == last) return log_above(from);
  const double before = log_below(from);
  if (before < -std::numbers::ln2) return math::log_diff_exp(log_below(to), before);
  return math::log_diff_exp(log_above(from), log_above(to));
}

double Law::centre() const {
  const double x = mean();
  return std::isfinite(x) ? x : quantile(0.5);
}

Interval Law::between_tails(double below, double above) const {
  return {below <= 0 ? support().lower : quantile(below),
          above <= 0 ? support().upper : upper_quantile(above)};
}

// Around a peak, the ends of the shortest interval have the same density. The log of their ratio is nearly
// linear in the log odds of the two tails, so the secant method needs only a few steps.
Interval Law::shortest_interval(double mass) const {
  constexpr int max_secant_steps = 12;
  constexpr double max_log_odds = 30;
  const double spare = 1 - mass;
  if (const double peak = mode(); !(peak > support().lower && peak < support().upper))
    return search_for_shortest(mass, 0);

  Interval interval{};
  const auto imbalance_at = [&](double log_odds) {
    interval = between_tails(spare * math::inv_logit(log_odds), spare * math::inv_logit(-log_odds));
    return log_density(interval.upper) - log_density(interval.lower);
  };
  double log_odds = 0;
  double imbalance = imbalance_at(log_odds);
  double move = imbalance;
  for (int step = 0; step < max_secant_steps && std::abs(log_odds + move) < max_log_odds; ++step) {
    if (std::abs(move) < 1e-10) return interval;
    const double previous = std::exchange(imbalance, imbalance_at(log_odds += move));
    move *= imbalance / (previous - imbalance);
  }
  const bool reaches_an_end = imbalance_at(-max_log_odds) < 0 || imbalance_at(max_log_odds) > 0;
  return search_for_shortest(mass, reaches_an_end ? 0 : 1);
}

// An interval gets shorter as it slides towards the end where the density is higher.
Interval Law::search_for_shortest(double mass, int cells) const {
  const double spare = 1 - mass;
  const auto starting_at = [&](double below) { return between_tails(below, spare - below); };
  const auto width = [](const Interval& interval) { return interval.upper - interval.lower; };
  std::vector candidates{starting_at(0), starting_at(spare)};
  for (int cell = 0; cell < cells; ++cell) {
    double low = spare * cell / cells;
    double high = spare * (cell + 1) / cells;
    for (int step = 0; step < 44; ++step) {
      const double middle = (low + high) / 2;
      const Interval interval = starting_at(middle);
      (log_density(interval.upper) > log_density(interval.lower) ? low : high) = middle;
    }
    if (low > 0 && high < spare) candidates.push_back(starting_at((low + high) / 2));
  }
  return std::ranges::min(candidates, {}, width);
}

std::string call_of(std::string_view family, std::initializer_list<double> parameters) {
  std::vector<std::string> words;
  for (const double value : parameters) {
    const bool is_count = std::abs(value) >= 1e5 && std::abs(value) < 1e15;
    words.push_back(is_count ? format("{:.0f}", value) : format("{:.6g}", value + 0.0));
  }
  return format("{}({})", family, join(words));
}

}  // namespace bmi::exact
