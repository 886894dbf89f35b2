#include "sample/gibbs.hpp"

#include <algorithm>
#include <cmath>

namespace bmi::sample {
namespace {

/// A coordinate with at most this many values is drawn exactly from its conditional.
constexpr double most_listed_values = 16;

constexpr int steps_per_sweep = 4;
constexpr double best_rate = 0.4;
constexpr double tuning_gain = 0.2;

/// This share of steps are leaps: to anywhere in a finite range, or else up to `longest_leap` times too far.
constexpr double leap_share = 0.2;
constexpr double longest_leap = 30;

/// Doubles are whole numbers with no gaps up to here.
constexpr double largest_whole = 0x1p53;

/// Peaks are sought at so many values on each side. The first `even_scan` are a step apart, and the gaps then
/// grow by `scan_growth` each.
constexpr int scan_length = 600;
constexpr int even_scan = 300;
constexpr double scan_growth = 1.015;

/// In log density: how far it must dip between two peaks, and how far below the highest one may be.
constexpr double least_dip = 3;
constexpr double lowest_peak = 15;

constexpr std::size_t most_ridges = 8;

/// A ridge is learnt from about this share of the warm-up so far, which forgets the way in.
constexpr double remembered_share = 0.25;

/// A whole step, never 0, and as likely to be taken back.
double whole_step(double scale, Rng& rng) {
  const double step = scale * rng.normal();
  return std::copysign(1 + std::floor(std::abs(step)), step);
}

double tuned(double scale, bool accepted) {
  return std::clamp(scale * std::exp(tuning_gain * (accepted - best_rate)), 0.5, largest_whole);
}

bool accepts(double proposed, double current, Rng& rng) {
  return std::isfinite(proposed) && current - proposed < rng.exponential();
}

/// Finds the peaks of a log density that is shown to it from left to right.
class PeakFinder {
 public:
  void see(double value, double score) {
    if (!std::isfinite(score)) score = -HUGE_VAL;
    if (is_climbing_ ? score > peaks_.back().score : score > trough_ + least_dip) {
      (is_climbing_ ? peaks_.back() : peaks_.emplace_back()) = {value, score};
      is_climbing_ = true;
    } else if (score < (is_climbing_ ? peaks_.back().score - least_dip : trough_)) {
      trough_ = score;
      is_climbing_ = false;
    }
  }

  /// Those that are high enough to matter.
  Point peaks() const {
    double highest = -HUGE_VAL;
    for (const Peak& peak : peaks_) highest = std::max(highest, peak.score);
    Point values;
    for (const Peak& peak : peaks_) {
      if (peak.score > highest - lowest_peak) values.push_back(peak.value);
    }
    return values;
  }

 private:
  struct Peak {
    double value;
    double score;
  };

  std::vector<Peak> peaks_;
  double trough_ = -HUGE_VAL;
  bool is_climbing_ = false;
};

/// How many steps from the centre a scan is at its `k`th value.
double scan_offset(int k) {
  const int beyond = std::max(std::abs(k) - even_scan, 0);
  return std::copysign(std::abs(k) - beyond + (std::pow(scan_growth, beyond) - 1) / (scan_growth - 1), k);
}

class Conditional final : public math::LogDensity {
 public:
  Conditional(Gibbs& gibbs, math::LogDensity& joint, std::span<const std::size_t> places)
      : gibbs_(gibbs), joint_(joint), places_(places), gradient_(joint.dimension()) {}

  std::size_t dimension() const override { return places_.size(); }
  double value(std::span<const double> x) override { return joint_.value(gibbs_.position(x)); }

  double value_and_gradient(std::span<const double> x, std::span<double> gradient) override {
    const double log_density = joint_.value_and_gradient(gibbs_.position(x), gradient_);
    for (std::size_t i = 0; i < places_.size(); ++i) gradient[i] = gradient_[places_[i]];
    return log_density;
  }

  double cost() const override { return joint_.cost(); }
  std::unique_ptr<LogDensity> clone() const override { return gibbs_.conditional(); }

 private:
  Gibbs& gibbs_;
  math::LogDensity& joint_;
  std::span<const std::size_t> places_;
  Point gradient_;
};

}  // namespace

Gibbs::Gibbs(const math::LogDensity& density, math::WholeCoordinates whole, Point start)
    : density_(density.clone()),
      whole_(std::move(whole)),
      point_(std::move(start)),
      steps_(whole_.list.size(), 1),
      kept_(whole_.list.size()),
      kept_scores_(whole_.list.size()) {
  for (std::size_t place = 0; place < point_.size(); ++place) {
    if (!std::ranges::binary_search(whole_.list, place, {}, &math::WholeCoordinates::Coordinate::place))
      continuous_places_.push_back(place);
  }
  const Point zeros(continuous_places_.size());
  std::vector<std::size_t> all_walked;
  for (const Group& group : whole_.groups) {
    Group few;
    Group many;
    for (const std::size_t which : group)
      (whole_.list[which].upper - whole_.list[which].lower < most_listed_values ? few : many)
          .push_back(which);
    all_walked.insert(all_walked.end(), many.begin(), many.end());
    if (!few.empty()) listed_.push_back(std::move(few));
    if (!many.empty()) walked_.push_back(std::move(many));
  }
  if (zeros.empty() || all_walked.size() > most_ridges) return;
  for (const std::size_t which : all_walked) ridges_.push_back({which, zeros, zeros});
}

std::unique_ptr<math::LogDensity> Gibbs::conditional() {
  return std::make_unique<Conditional>(*this, *density_, continuous_places_);
}

const Point& Gibbs::position(std::span<const double> continuous) {
  for (std::size_t i = 0; i < continuous.size(); ++i) point_[continuous_places_[i]] = continuous[i];
  return point_;
}

Point Gibbs::continuous() const {
  Point result;
  for (const std::size_t place : continuous_places_) result.push_back(point_[place]);
  return result;
}

bool Gibbs::allows(std::size_t which, double value) const {
  return value >= whole_.list[which].lower && value <= whole_.list[which].upper &&
         std::abs(value) < largest_whole;
}

void Gibbs::sweep(Point& continuous, Rng& rng, bool tuning) {
  position(continuous);
  tunings_ += tuning ? 1 : 0;
  for (const Group& group : listed_) redraw(group, rng);
  for (const Group& group : walked_) walk(group, rng, tuning);
  if (!tuning && peaks_.empty()) {
    peaks_.resize(whole_.list.size());
    for (const Group& group : walked_) find_peaks(group);
  }
  if (!tuning) {
    for (const Group& group : walked_) hop(group, rng);
  }

  const std::size_t pairs = whole_.groups.size() > 1 ? whole_.groups.size() : 0;
  if (pairs == 0 && ridges_.empty()) return;
  log_density_ = density_->value(point_);
  for (std::size_t i = 0; i < pairs; ++i) move_pair(rng);
  for (Ridge& ridge : ridges_) {
    if (tuning) learn(ridge);
    for (int i = 0; i < steps_per_sweep; ++i) follow(ridge, rng, tuning);
  }
  if (!ridges_.empty()) continuous = this->continuous();
}

// The value whose log density plus Gumbel noise is the greatest is a draw from the conditional.
void Gibbs::redraw(const Group& group, Rng& rng) {
  double widest = 0;
  for (const std::size_t which : group) {
    kept_[which] = value(which);
    kept_scores_[which] = -HUGE_VAL;
    widest = std::max(widest, whole_.list[which].upper - whole_.list[which].lower);
  }
  for (int state = 0; state <= static_cast<int>(widest); ++state) {
    for (const std::size_t which : group)
      value(which) = std::min(whole_.list[which].lower + state, whole_.list[which].upper);
    const std::span<const double> log_densities = whole_.log_conditionals(point_);
    for (const std::size_t which : group) {
      if (whole_.list[which].lower + state > whole_.list[which].upper) continue;
      const double score = log_densities[which] - std::log(rng.exponential());
      if (!std::isfinite(score) || score <= kept_scores_[which]) continue;
      kept_[which] = value(which);
      kept_scores_[which] = score;
    }
  }
  for (const std::size_t which : group) value(which) = kept_[which];
}

void Gibbs::walk(const Group& group, Rng& rng, bool tuning) {
  const std::span<const double> current = whole_.log_conditionals(point_);
  for (const std::size_t which : group) kept_scores_[which] = current[which];
  for (int step = 0; step < steps_per_sweep; ++step) {
    const bool leaps = rng.uniform() < leap_share;
    for (const std::size_t which : group) {
      const double count = whole_.list[which].upper - whole_.list[which].lower + 1;
      const double scale = steps_[which] * (leaps ? std::pow(longest_leap, rng.uniform()) : 1);
      const double proposed = leaps && count < largest_whole
                                  ? whole_.list[which].lower + std::floor(count * rng.uniform())
                                  : value(which) + whole_step(scale, rng);
      kept_[which] = value(which);
      if (allows(which, proposed)) value(which) = proposed;
    }
    const std::span<const double> scores = whole_.log_conditionals(point_);
    for (const std::size_t which : group) {
      const bool accepted = decide(which, scores[which], rng);
      if (tuning && !leaps) steps_[which] = tuned(steps_[which], accepted);
    }
  }
}

void Gibbs::find_peaks(const Group& group) {
  std::vector<PeakFinder> finders(group.size());
  for (const std::size_t which : group) kept_[which] = value(which);
  for (int k = -scan_length; k <= scan_length; ++k) {
    const double offset = scan_offset(k);
    bool any_moved = k == 0;
    for (const std::size_t which : group) {
      const double seen = kept_[which] + std::round(offset * std::max(1.0, steps_[which] / 4));
      value(which) = allows(which, seen) ? seen : kept_[which];
      any_moved = any_moved || allows(which, seen);
    }
    if (!any_moved) continue;
    const std::span<const double> scores = whole_.log_conditionals(point_);
    for (std::size_t i = 0; i < group.size(); ++i) {
      if (k == 0 || value(group[i]) != kept_[group[i]]) finders[i].see(value(group[i]), scores[group[i]]);
    }
  }
  for (std::size_t i = 0; i < group.size(); ++i) {
    value(group[i]) = kept_[group[i]];
    peaks_[group[i]] = finders[i].peaks();
  }
}

// A step from one peak to another is as likely as the step back, wherever the coordinate is.
void Gibbs::hop(const Group& group, Rng& rng) {
  if (std::ranges::none_of(group, [&](std::size_t which) { return peaks_[which].size() > 1; })) return;
  const std::span<const double> current = whole_.log_conditionals(point_);
  for (const std::size_t which : group) kept_scores_[which] = current[which];
  for (int step = 0; step < steps_per_sweep; ++step) {
    for (const std::size_t which : group) {
      kept_[which] = value(which);
      const Point& peaks = peaks_[which];
      if (peaks.size() < 2) continue;
      const double from = peaks[rng() % peaks.size()];
      const double proposed = value(which) + (peaks[rng() % peaks.size()] - from);
      if (allows(which, proposed)) value(which) = proposed;
    }
    const std::span<const double> scores = whole_.log_conditionals(point_);
    for (const std::size_t which : group) decide(which, scores[which], rng);
  }
}

// Two coordinates that stand in for each other, or that a constraint ties, can only move together.
void Gibbs::move_pair(Rng& rng) {
  const std::size_t count = whole_.list.size();
  const std::size_t a = rng() % count;
  const std::size_t b = (a + 1 + rng() % (count - 1)) % count;
  const bool swaps = rng.uniform() < 0.5;
  const double step = rng.uniform() < 0.5 ? -1 : 1;
  const double new_a = swaps ? value(b) : value(a) + step;
  const double new_b = swaps ? value(a) : value(b) + (rng.uniform() < 0.5 ? -step : step);
  if (new_a == value(a) || !allows(a, new_a) || !allows(b, new_b)) return;
  proposal_ = point_;
  proposal_[whole_.list[a].place] = new_a;
  proposal_[whole_.list[b].place] = new_b;
  decide(rng);
}

void Gibbs::learn(Ridge& ridge) {
  const double weight = std::min(1.0, 1 / (remembered_share * static_cast<double>(tunings_)));
  const double deviation = value(ridge.which) - ridge.mean;
  ridge.mean += weight * deviation;
  ridge.variance = (1 - weight) * (ridge.variance + weight * deviation * deviation);
  for (std::size_t i = 0; i < continuous_places_.size(); ++i) {
    const double other = point_[continuous_places_[i]] - ridge.means[i];
    ridge.means[i] += weight * other;
    ridge.covariances[i] = (1 - weight) * (ridge.covariances[i] + weight * deviation * other);
  }
}

// A population size and a chance of detection, say, can go far together and hardly at all apart.
void Gibbs::follow(Ridge& ridge, Rng& rng, bool tuning) {
  if (!(ridge.variance > 0)) return;
  const double step = whole_step(ridge.step, rng);
  proposal_ = point_;
  proposal_[whole_.list[ridge.which].place] += step;
  for (std::size_t i = 0; i < continuous_places_.size(); ++i)
    proposal_[continuous_places_[i]] += step * ridge.covariances[i] / ridge.variance;
  const bool accepted = allows(ridge.which, value(ridge.which) + step) && decide(rng);
  if (tuning) ridge.step = tuned(ridge.step, accepted);
}

bool Gibbs::decide(std::size_t which, double score, Rng& rng) {
  const bool accepted = value(which) != kept_[which] && accepts(score, kept_scores_[which], rng);
  if (accepted) {
    kept_scores_[which] = score;
  } else {
    value(which) = kept_[which];
  }
  return accepted;
}

bool Gibbs::decide(Rng& rng) {
  const double proposed = density_->value(proposal_);
  if (!accepts(proposed, log_density_, rng)) return false;
  std::swap(point_, proposal_);
  log_density_ = proposed;
  return true;
}

}  // namespace bmi::sample
