#include "plan/compare/cross_validation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "discrete/finite.hpp"
#include "plan/backend.hpp"
#include "plan/compare/pointwise.hpp"
#include "plan/options.hpp"
#include "sample/evidence/estimate.hpp"
#include "stats/bridge.hpp"
#include "stats/psis.hpp"

namespace bmi::plan {
namespace {

/// Evidences that are this precise give a unit's predictive density as their ratio.
constexpr double negligible_error = 1e-3;

/// A discrete parameter makes steps in the importance ratios, which a Pareto fit mistakes for a heavy tail.
/// They do no harm while no draw has this share of the weight.
constexpr double harmless_weight = 0.02;

/// A Pareto k is itself an estimate, and can fall this far short. So one that near the limit is doubted if
/// the unit sways its own prediction as much as a normal outcome does whose true k is at the limit.
constexpr double k_shortfall = 0.25;
constexpr double doubtful_influence = 0.35;

/// The mean effective size of the parameters' draws, over their number.
double efficiency_of(const Fit& fit, std::size_t draws) {
  double total = 0;
  double count = 0;
  for (const Quantity& quantity : fit.quantities) {
    if (std::isnan(quantity.ess_bulk)) continue;
    total += quantity.ess_bulk;
    ++count;
  }
  return count == 0 ? 1 : total / count / static_cast<double>(draws);
}

class Validator {
 public:
  Validator(const model::Model& model, const Terms& terms, std::span<const Positions> units, const Fit& fit,
            const Options& options)
      : model_(model),
        terms_(terms),
        units_(units),
        fit_(fit),
        options_(options),
        deadline_(deadline_of(options)) {
    options_.evidence = false;
    options_.evidence_method = EvidenceMethod::automatic;
    options_.on_progress = {};
  }

  Validation validate(std::size_t max_refits) && {
    const std::vector<stats::LeftOut> each = sample_importance();
    std::vector<std::size_t> failures = judge(each);
    add_doubtful(each, max_refits, failures);
    result_.unresolved = result_.wanted_refits = failures.size();
    refit_each(std::span(failures).first(std::min(failures.size(), max_refits)));
    if (!result_.obstacle.empty()) return {.obstacle = result_.obstacle};
    CrossValidation& figures = result_.figures;
    figures.elpd = std::accumulate(figures.pointwise.begin(), figures.pointwise.end(), 0.0);
    figures.elpd_se = error_of_sum(figures.pointwise);
    figures.effective_parameters = -figures.elpd;
    for (const stats::LeftOut& unit : each) figures.effective_parameters += unit.fitted;
    return std::move(result_);
  }

 private:
  std::vector<stats::LeftOut> sample_importance() {
    const PosteriorDraws draws(model_, fit_.draws);
    const stats::Psis prototype(draws.size(), efficiency_of(fit_, draws.size()));
    std::vector<stats::LeftOut> each(units_.size());
    stream_log_likelihood(model_, terms_, units_, draws, options_.threads,
                          deadline_.in_stage("cross-validating", units_.size()),
                          [&](std::size_t unit, std::span<const double> values) {
                            stats::Psis psis = prototype;
                            for (; !values.empty(); values = values.subspan(draws.size()))
                              each[unit++] = psis.leave_out(values.first(draws.size()));
                          });
    result_.figures.k_limit = prototype.k_limit();
    for (const stats::LeftOut& unit : each) {
      result_.figures.pointwise.push_back(unit.elpd);
      result_.figures.pareto_k.push_back(unit.pareto_k);
    }
    return each;
  }

  /// Counts the units by their Pareto k, and lists those that need a refit, worst first.
  std::vector<std::size_t> judge(std::span<const stats::LeftOut> each) {
    const bool has_discrete = std::ranges::any_of(model_.sites, discrete::is_discrete);
    CrossValidation& figures = result_.figures;
    std::vector<bool> is_suspect(terms_.count);
    for (const std::int32_t term : terms_.suspects) is_suspect[term] = true;
    std::vector<std::size_t> failures;
    for (std::size_t unit = 0; unit < units_.size(); ++unit) {
      const double k = figures.pareto_k[unit];
      ++(k <= figures.k_limit ? figures.good : k <= 1 ? figures.bad : figures.very_bad);
      const bool is_lumpy = has_discrete && each[unit].largest_weight < harmless_weight;
      if ((k > figures.k_limit && !is_lumpy) ||
          std::ranges::any_of(units_[unit], [&](std::int32_t term) { return is_suspect[term]; }))
        failures.push_back(unit);
    }
    std::ranges::stable_sort(failures, std::greater(), [&](std::size_t unit) {
      return std::fmin(figures.pareto_k[unit], graph::infinity);
    });
    return failures;
  }

  void add_doubtful(std::span<const stats::LeftOut> each, std::size_t max_refits,
                    std::vector<std::size_t>& failures) const {
    for (std::size_t unit = 0; unit < each.size() && failures.size() < max_refits; ++unit) {
      const double margin = result_.figures.k_limit - each[unit].pareto_k;
      if (margin >= 0 && margin < k_shortfall && each[unit].fitted - each[unit].elpd > doubtful_influence &&
          std::ranges::count(failures, unit) == 0)
        failures.push_back(unit);
    }
  }

  void refit_each(std::span<const std::size_t> failures) try {
    const Deadline counted = deadline_.in_stage("refitting", failures.size());
    for (const std::size_t unit : failures) {
      if (counted.has_passed()) return;
      if (const double elpd = refit(unit); !std::isnan(elpd)) {
        result_.figures.pointwise[unit] = elpd;
        ++result_.figures.refits;
        --result_.unresolved;
      }
      counted.advance();
    }
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::input || deadline_.is_cancelled()) throw;
    result_.obstacle = "with one unit left out, " + error.diagnostic().message;
  }

  // The predictive density is the ratio of the masses of the two posteriors. A bridge finds that even when
  // few draws of the refit come near the unit, where their mean likelihood would not.
  double refit(std::size_t unit) const {
    const Fit rest = draw_parameters(terms_.without(units_[unit]), options_, Figures::wanted);
    deadline_.throw_if_cancelled();
    if (fit_.log_evidence_error + rest.log_evidence_error < negligible_error)
      return fit_.log_evidence - rest.log_evidence;
    if (!rest.trusted) return undefined;
    const stats::Bridge bridge(log_likelihoods(unit, fit_), log_likelihoods(unit, rest));
    return bridge.error(fit_.draws.chains) <= sample::largest_credible_error ? bridge.log_ratio : undefined;
  }

  std::vector<double> log_likelihoods(std::size_t unit, const Fit& fit) const {
    std::vector<double> result;
    stream_log_likelihood(
        model_, terms_, units_.subspan(unit, 1), PosteriorDraws(model_, fit.draws), 1, {},
        [&](std::size_t, std::span<const double> values) { result.assign(values.begin(), values.end()); });
    return result;
  }

  const model::Model& model_;
  const Terms& terms_;
  std::span<const Positions> units_;
  const Fit& fit_;
  Options options_;  ///< For the refits.
  Deadline deadline_;
  Validation result_;
};

}  // namespace

Validation cross_validate(const model::Model& model, const Terms& terms, std::span<const Positions> units,
                          const Fit& fit, const Options& options, std::size_t max_refits) {
  if (terms.is_conditional &&
      std::ranges::any_of(units, [](const Positions& unit) { return unit.size() > 1; }))
    return {.obstacle = "another model leaves out several values at a time, and this one cannot"};
  return Validator(model, terms, units, fit, options).validate(max_refits);
}

double error_of_sum(std::span<const double> values) {
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares);
}

}  // namespace bmi::plan
