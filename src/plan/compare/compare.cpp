#include "bmi/compare.hpp"

#include <algorithm>
#include <cmath>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "plan/backend.hpp"
#include "plan/compare/contenders.hpp"
#include "plan/compare/cross_validation.hpp"
#include "plan/compare/ranking.hpp"
#include "plan/compare/units.hpp"
#include "plan/evidence/evidence.hpp"
#include "plan/options.hpp"

namespace bmi {
namespace {

using plan::Contender;

/// The refits that are made unasked hold about so many units in all, and are between these in number.
constexpr std::size_t units_refitted = 20'000;
constexpr std::size_t fewest_refits = 10;
constexpr std::size_t most_refits = 200;

void validate(std::size_t models, const Options& options, const CompareOptions& compare_options) {
  plan::validate(options);
  if (models < 2) fail_usage("a comparison needs at least two models");
  if (options.method == Method::map || options.method == Method::mle)
    fail_usage("a point estimate gives neither an evidence nor cross-validation", "leave the method to bmi");
  const std::vector<double>& odds = compare_options.prior_odds;
  if (!odds.empty() && odds.size() != models)
    fail_usage(
        format("the prior odds have {}, and there are {} models", count_of(odds.size(), "number"), models));
  for (const double each : odds) {
    if (!(each > 0) || std::isinf(each))
      fail_usage(format("prior odds must be positive and finite, but one is {}", each));
  }
  if (compare_options.max_refits.value_or(0) < 0)
    fail_usage(format("max_refits must not be negative, but is {}", *compare_options.max_refits));
}

class Contest {
 public:
  Contest(std::span<const Model> models, const Data& data, const Options& options,
          const CompareOptions& compare_options)
      : options_(options), compare_options_(compare_options), result_{.seed = options.seed} {
    contenders_ = plan::prepare_contenders(models, data, result_.warnings);
    for (const Contender& contender : contenders_) {
      result_.models.push_back({.name = contender.name()});
      result_.inputs.push_back(
          {contender.name(), format("{:016x}", hash_bytes(contender.program->source->text))});
    }
    std::ranges::copy(data.catalogue().inputs(), std::back_inserter(result_.inputs));
  }

  Comparison decide() && {
    cut_into_units();
    for (std::size_t i = 0; i < contenders_.size(); ++i) {
      const Fit fit = weigh(i);
      if (units_) cross_validate(i, fit);
    }
    plan::rank_models(result_, compare_options_.prior_odds);
    return std::move(result_);
  }

 private:
  void say(std::vector<std::string>& list, std::size_t which, const std::string& sentence) const {
    list.push_back(format("{}: {}", contenders_[which].name(), sentence));
  }

  void cut_into_units() {
    for (const Contender& contender : contenders_) {
      plan::Terms& terms = terms_.emplace_back(plan::terms_of(contender.named.model, *contender.program));
      if (!contender.matches)
        terms.obstacle = format("it does not observe what {} does", contenders_[0].name());
    }
    if (std::ranges::all_of(terms_, [](const plan::Terms& terms) { return terms.count == 1; })) {
      result_.warnings.emplace_back("There is no cross-validation, because there is only one outcome.");
      return;
    }
    std::vector<plan::Units::Cut> cuts;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (terms_[i].count == 1) terms_[i].obstacle = "all the data are one outcome";
      if (terms_[i].obstacle.empty()) cuts.push_back({&terms_[i], *contenders_[i].matches});
    }
    units_.emplace(contenders_[0].named, cuts);
    if (cuts.empty()) return;
    if (units_->size() == 1) {
      result_.warnings.emplace_back("There is no cross-validation, because the outcomes are all in one row.");
      return units_.reset();
    }
    result_.unit = units_->description();
    for (std::size_t unit = 0; unit < units_->size(); ++unit) result_.units.push_back(units_->name(unit));
  }

  /// Fits a model, and records its evidence.
  Fit weigh(std::size_t which) {
    const model::Model& model = contenders_[which].named.model;
    const model::Site* unnormalised = plan::find_unnormalised_prior(model);
    Options options = options_;
    options.evidence = unnormalised == nullptr;
    if (unnormalised) {
      options.evidence_method = EvidenceMethod::automatic;
      say(result_.warnings, which,
          format("There is no evidence, because the prior of {} on line {} {}.", unnormalised->name,
                 unnormalised->where.locate().line, plan::fault_of_prior(*unnormalised)));
    }
    Fit fit = plan::draw_parameters(model, options, plan::Figures::wanted);
    Deadline(options.stop).throw_if_cancelled();
    if (unnormalised) fit.log_evidence = fit.log_evidence_error = undefined;

    Comparison::Entry& entry = result_.models[which];
    entry.method = fit.method;
    entry.log_evidence = fit.log_evidence;
    entry.log_evidence_error = fit.log_evidence_error;
    result_.trusted = result_.trusted && fit.trusted;
    for (const std::string& warning : fit.warnings) say(result_.warnings, which, warning);
    for (const std::string& note : model.notes) say(result_.notes, which, note);
    return fit;
  }

  void cross_validate(std::size_t which, const Fit& fit) {
    const plan::Terms& terms = terms_[which];
    const std::size_t max_refits = compare_options_.max_refits.value_or(
        std::clamp(units_refitted / std::max<std::size_t>(units_->size(), 1), fewest_refits, most_refits));
    plan::Validation validation{.obstacle = terms.obstacle};
    if (terms.obstacle.empty()) {
      validation = plan::cross_validate(contenders_[which].named.model, terms,
                                        units_->terms_by_unit({&terms, *contenders_[which].matches}), fit,
                                        options_, max_refits);
    }
    if (!validation.obstacle.empty())
      return say(result_.warnings, which,
                 format("There is no cross-validation, because {}.", validation.obstacle));

    result_.models[which].loo = std::move(validation.figures);
    for (const std::string& note : terms.notes) say(result_.notes, which, note);
    if (validation.unresolved == 0) return;
    result_.trusted = false;
    say(result_.warnings, which,
        format("Importance sampling failed for {} of the {} units, so its elpd is likely too high. {}",
               validation.unresolved, units_->size(),
               validation.wanted_refits > max_refits
                   ? format("To fit again without each, allow {} (--max-refits).",
                            count_of(validation.wanted_refits, "refit"))
                   : "Fits without them failed their checks, or ran out of time."));
  }

  const Options& options_;
  const CompareOptions& compare_options_;
  Comparison result_;
  std::vector<Contender> contenders_;
  std::vector<plan::Terms> terms_;
  std::optional<plan::Units> units_;  ///< Empty if there are too few to leave one out.
};

}  // namespace

Comparison compare(std::span<const Model> models, const Data& data, const Options& options,
                   const CompareOptions& compare_options) {
  validate(models.size(), options, compare_options);
  const Allowance allowance(options);
  return Contest(models, data, options, compare_options).decide();
}

}  // namespace bmi
