#include "plan/compare/ranking.hpp"

#include <algorithm>
#include <cmath>

#include "math/constants.hpp"
#include "math/special.hpp"
#include "plan/compare/cross_validation.hpp"

namespace bmi::plan {
namespace {

using Entry = Comparison::Entry;

/// The scale of Kass and Raftery (1995).
std::string strength_of(double log_bayes_factor) {
  if (std::isnan(log_bayes_factor)) return {};
  const double twice = 2 * std::abs(log_bayes_factor);
  return twice < 2 ? "bare mention" : twice < 6 ? "positive" : twice < 10 ? "strong" : "very strong";
}

/// The first of those with the highest figure.
template <typename Figure>
const Entry& best_by(std::span<const Entry> models, Figure figure) {
  return *std::ranges::max_element(
      models, {}, [&](const Entry& entry) { return std::fmax(figure(entry), -math::infinity); });
}

void rank_by_evidence(std::span<Entry> models, std::span<const double> prior_odds) {
  const Entry& best = best_by(models, [](const Entry& entry) { return entry.log_evidence; });
  const auto log_odds = [&](std::size_t i) { return prior_odds.empty() ? 0 : std::log(prior_odds[i]); };
  double log_prior_total = -math::infinity;
  double log_total = -math::infinity;
  bool is_complete = true;
  for (std::size_t i = 0; i < models.size(); ++i) {
    models[i].log_bayes_factor = models[i].log_evidence - best.log_evidence;
    if (&models[i] != &best) models[i].strength = strength_of(models[i].log_bayes_factor);
    is_complete = is_complete && !std::isnan(models[i].log_evidence);
    log_prior_total = math::log_add_exp(log_prior_total, log_odds(i));
    log_total = math::log_add_exp(log_total, log_odds(i) + models[i].log_bayes_factor);
  }
  for (std::size_t i = 0; i < models.size(); ++i) {
    models[i].prior_probability = std::exp(log_odds(i) - log_prior_total);
    if (is_complete) models[i].probability = std::exp(log_odds(i) + models[i].log_bayes_factor - log_total);
  }
}

void rank_by_prediction(std::span<Entry> models) {
  const CrossValidation& best = best_by(models, [](const Entry& entry) { return entry.loo.elpd; }).loo;
  for (Entry& entry : models) {
    if (std::isnan(entry.loo.elpd)) continue;
    std::vector<double> differences = entry.loo.pointwise;
    for (std::size_t unit = 0; unit < differences.size(); ++unit) differences[unit] -= best.pointwise[unit];
    entry.loo.elpd_diff = entry.loo.elpd - best.elpd;
    entry.loo.elpd_diff_se = error_of_sum(differences);
  }
}

}  // namespace

void rank_models(Comparison& comparison, std::span<const double> prior_odds) {
  rank_by_evidence(comparison.models, prior_odds);
  rank_by_prediction(comparison.models);
  const Entry& first = comparison.models[0];
  const Entry& second = comparison.models[1];
  comparison.log_bayes_factor = first.log_evidence - second.log_evidence;
  comparison.log_bayes_factor_error = std::hypot(first.log_evidence_error, second.log_evidence_error);
  comparison.strength = strength_of(comparison.log_bayes_factor);
}

}  // namespace bmi::plan
