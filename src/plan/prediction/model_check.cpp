#include "plan/prediction/model_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "base/format.hpp"

namespace bmi::plan {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t most_surprises = 5;

/// A check fails when the model gives so bad a result less often than this. There are about ten ways to fail,
/// and most are conservative, since the data are used twice; a right model is accused in under 1 fit in 100.
constexpr double alarm = 0.005;

/// The share of the span of the value's rank that lies in the central interval: the expectation of the
/// randomised probability integral transform's being there (Czado, Gneiting and Held 2009).
double share_inside(const Standing& standing, double draws, double interval) {
  const double from = standing.below / (draws + 1);
  const double to = 1 - standing.above / (draws + 1);
  return std::max(0.0, std::min(to, (1 + interval) / 2) - std::max(from, (1 - interval) / 2)) / (to - from);
}

/// Whether a `share` of `count` trials is alarmingly far from their `chance`, by Chernoff's bound.
bool is_improbable(double share, double chance, std::size_t count) {
  const auto term = [](double p, double q) { return p > 0 ? p * std::log(p / q) : 0; };
  return static_cast<double>(count) * (term(share, chance) + term(1 - share, 1 - chance)) > -std::log(alarm);
}

/// Improbably few, and by enough to show in whole percentages.
bool covers_too_few(const ModelCheck::Coverage& coverage, std::size_t count) {
  return coverage.interval - coverage.covered >= 0.01 &&
         is_improbable(coverage.covered, coverage.interval, count);
}

std::string describe_fault(std::string_view name, bool is_high) {
  if (name == "mean") return is_high ? "their mean is too high" : "their mean is too low";
  if (name == "sd") return is_high ? "their sd is too large" : "their sd is too small";
  if (name == "dispersion") return "they are overdispersed, lying too far from their predictions";
  if (name == "zeros") return is_high ? "they have too many zeros" : "they have too few zeros";
  return format("their {} is too {}", name == "min" ? "minimum" : "maximum", is_high ? "high" : "low");
}

std::string advice_for(std::string_view family, std::string_view name, bool is_high) {
  const bool is_too_wide = is_high != (name == "min");
  if (!is_too_wide || name == "mean") return {};
  if (name == "zeros") return "Try zero_inflated.";
  if (family == "poisson") return "Try neg_binomial.";
  if (family == "binomial") return "Try beta_binomial.";
  if (family == "normal" && (name == "min" || name == "max"))
    return "Try student_t, or a skewed distribution.";
  return {};
}

}  // namespace

bool are_chance_misfits(std::size_t misfits, std::size_t outcomes) {
  constexpr std::size_t many = 10;
  const double share = static_cast<double>(misfits) / static_cast<double>(outcomes);
  return outcomes >= many && (share <= 2 * alarm || !is_improbable(share, 2 * alarm, outcomes));
}

Standing Standing::of(double observed, std::span<const double> replicates, double lower, double upper) {
  Standing standing{.observed = observed, .is_censored = observed <= lower || observed >= upper};
  double sum = 0;
  double squares = 0;
  for (const double x : replicates) {
    standing.below += x < observed ? 1 : 0;
    standing.above += x > observed ? 1 : 0;
    sum += x - observed;
    squares += (x - observed) * (x - observed);
  }
  if (observed <= lower) standing.below = 0;
  if (observed >= upper) standing.above = 0;
  const auto count = static_cast<double>(replicates.size() + 1);
  standing.mean = observed + sum / count;
  standing.variance = squares / count - (sum / count) * (sum / count);
  return standing;
}

ModelChecker::Totals::Totals(std::size_t data_sets)
    : sum(data_sets),
      squares(data_sets),
      pearson(data_sets),
      least(data_sets, infinity),
      greatest(data_sets, -infinity),
      zeros(data_sets) {}

void ModelChecker::Totals::add(std::span<const double> values, double origin, const Standing& standing) {
  const double mean = standing.mean;
  const double precision = standing.variance > 0 ? 1 / standing.variance : 0;
  // Loops this small are vectorised.
  const auto update = [values](std::vector<double>& totals, auto next) {
    std::transform(totals.begin(), totals.end(), values.begin(), totals.begin(), next);
  };
  update(sum, [=](double total, double x) { return total + (x - origin); });
  update(squares, [=](double total, double x) { return total + (x - origin) * (x - origin); });
  update(pearson, [=](double total, double x) { return total + (x - mean) * (x - mean) * precision; });
  update(least, [](double total, double x) { return std::min(total, x); });
  update(greatest, [](double total, double x) { return std::max(total, x); });
  update(zeros, [](double total, double x) { return total + static_cast<double>(x == 0); });
}

std::vector<double> ModelChecker::Totals::statistic(std::string_view name, std::size_t count,
                                                    double origin) const {
  if (name == "min") return least;
  if (name == "max") return greatest;
  if (name == "zeros") return zeros;
  const auto n = static_cast<double>(count);
  std::vector<double> values(sum.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = name == "mean" ? origin + sum[i] / n
                : name == "sd" ? std::sqrt(std::max(0.0, squares[i] - sum[i] * sum[i] / n) / (n - 1))
                               : pearson[i] / n;
  }
  return values;
}

ModelChecker::ModelChecker(Kind kind, std::size_t draws, double interval)
    : kind_(std::move(kind)),
      draws_(static_cast<double>(draws)),
      interval_(interval),
      replicated_(draws),
      coverage_{{0.5}} {
  if (interval != 0.5) coverage_.push_back({interval});
}

void ModelChecker::add(std::size_t quantity, const Standing& standing, std::span<const double> replicates) {
  if (std::isnan(standing.mean)) return;
  if (count_++ == 0) origin_ = standing.observed;
  any_censored_ |= standing.is_censored;
  observed_.add({&standing.observed, 1}, origin_, standing);
  replicated_.add(replicates, origin_, standing);
  for (auto& [interval, covered] : coverage_) covered += share_inside(standing, draws_, interval);
  consider_surprise(quantity, standing);
}

void ModelChecker::consider_surprise(std::size_t quantity, const Standing& standing) {
  const double nearer =
      kind_.is_categorical ? standing.below + standing.above : std::max(standing.below, standing.above);
  const double tail = (draws_ - nearer) / draws_;
  if (tail >= (1 - interval_) / 2) return;
  candidates_.push_back({{quantity, {}, standing.observed, tail},
                         std::abs(standing.observed - standing.mean) / std::sqrt(standing.variance)});
  std::ranges::stable_sort(candidates_, {},
                           [](const Candidate& c) { return std::tuple(c.surprise.tail, -c.distance); });
  candidates_.resize(std::min(candidates_.size(), most_surprises));
}

void ModelChecker::add_statistics(ModelCheck& check, std::vector<std::string>& faults,
                                  std::string& advice) const {
  // Of one value or of yes-or-no values, the rest would say nothing more.
  const bool is_binary = kind_.family == "bernoulli";
  for (const std::string_view name : {"mean", "dispersion", "sd", "min", "max", "zeros"}) {
    if ((count_ == 1 && name != "max") || (is_binary && name != "zeros")) continue;
    const double observed = observed_.statistic(name, count_, origin_)[0];
    std::vector<double> replicates = replicated_.statistic(name, count_, origin_);
    if (std::ranges::any_of(replicates, [](double x) { return std::isnan(x); })) continue;
    std::ranges::sort(replicates);
    if (name == "zeros" && replicates.back() == 0 && (observed == 0 || !kind_.is_discrete)) continue;

    const double slack =
        name == "sd" || name == "dispersion" ? 1e-9 * observed : 0;  // Equal, but for rounding.
    const auto less =
        static_cast<double>(std::ranges::lower_bound(replicates, observed - slack) - replicates.begin());
    const auto greater =
        static_cast<double>(replicates.end() - std::ranges::upper_bound(replicates, observed + slack));
    const auto is_rare = [&](double nearer) { return (draws_ - nearer + 1) / (draws_ + 1) < alarm; };
    // Predictions are drawn towards the values that they were fitted to, so a low dispersion is no fault.
    const bool is_high = is_rare(less);
    const bool is_misfit = is_high || (is_rare(greater) && name != "dispersion");
    const auto quantile = [&](double p) { return replicates[static_cast<std::size_t>(p * draws_)]; };
    check.statistics.push_back({std::string(name), observed, quantile(0.025), quantile(0.975),
                                (draws_ - less + greater) / (2 * draws_), is_misfit});
    if (!is_misfit) continue;
    faults.push_back(describe_fault(name, is_high));
    if (advice.empty()) advice = advice_for(kind_.family, name, is_high);
  }
}

std::optional<ModelCheck> ModelChecker::conclude(std::vector<std::string>& warnings) const {
  if (count_ == 0) return {};
  ModelCheck check{.values = count_, .is_censored = any_censored_, .coverage = coverage_};
  std::vector<std::string> faults;
  std::string advice;
  if (!any_censored_ && !kind_.is_categorical) add_statistics(check, faults, advice);
  for (ModelCheck::Coverage& coverage : check.coverage) {
    coverage.covered /= static_cast<double>(count_);
    if (covers_too_few(coverage, count_))
      faults.push_back(format("only {:.0f}% lie in their {:g}% intervals", 100 * coverage.covered,
                              100 * coverage.interval));
  }
  for (const Candidate& candidate : candidates_) check.surprises.push_back(candidate.surprise);
  check.is_misfit = !faults.empty();
  if (check.is_misfit) {
    warnings.push_back(format("The model does not reproduce the values of {}: {}.{}{}", kind_.name,
                              join(faults, "; "), advice.empty() ? "" : " ", advice));
  }
  return check;
}

}  // namespace bmi::plan
