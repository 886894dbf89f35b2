#include "plan/prediction/outcomes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/deadline.hpp"
#include "base/format.hpp"
#include "model/label_key.hpp"
#include "plan/prediction/model_check.hpp"
#include "plan/prediction/reports.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;

/// An element of one of the generative model's outcomes.
struct Member {
  const model::Outcome* outcome;
  std::size_t element;
};

/// A checker holds several numbers for each draw, so it lives only while its outcome is being drawn.
struct Check {
  ModelChecker::Kind kind;
  std::size_t awaited;  ///< Elements that are yet to come.
  std::optional<ModelChecker> checker;
  std::vector<std::string> warnings;
};

/// The value of an element of a bound that may be shared, or absent.
double bound_at(const Values& bound, std::size_t element, double none) {
  return bound ? (*bound)[element % bound->size()] : none;
}

/// Fills in a prediction, outcome by outcome.
class Assembly {
 public:
  Assembly(const model::Model& model, std::span<const model::Outcome* const> outcomes,
           const PredictOptions& what, const Options& options, Prediction& result)
      : what_(what),
        options_(options),
        result_(result),
        draws_(result.fit.draws.chains * result.fit.draws.per_chain),
        summarise_(result.fit, options),
        outcomes_(outcomes) {
    lay_out(model);
  }

  void run(const Predictor& predictor) {
    const Deadline counted =
        Deadline(options_.stop, options_.on_progress).in_stage("predicting", members_.size());
    for (const model::Outcome* outcome : outcomes_) {
      const Values lower = outcome->lower ? exec::evaluate(outcome->lower) : nullptr;
      const Values upper = outcome->upper ? exec::evaluate(outcome->upper) : nullptr;
      predictor.sweep(outcome->value, [&](std::size_t first, Columns& columns) {
        take(*outcome, first, columns, lower, upper);
        counted.advance(columns.size());
        return !counted.is_cancelled();
      });
      if (counted.is_cancelled()) return;
    }
    warn_of_undefined(result_.fit.quantities, result_.fit.warnings);
    excuse_chance_misfits();
    for (Check& check : checks_) std::ranges::move(check.warnings, std::back_inserter(result_.fit.warnings));
  }

 private:
  /// Gathers the elements of each name, which several statements may observe, in the order of their rows.
  void lay_out(const model::Model& model) {
    std::unordered_map<Expr, std::string_view> families;
    for (const model::Site& site : model.sites) families[site.value] = site.distribution.family->name;
    std::map<std::string_view, std::size_t> group_of;
    std::vector<std::vector<Member>> groups;
    for (const model::Outcome* outcome : outcomes_) {
      quantity_of_[outcome].resize(outcome->value->size);
      for (std::size_t i = 0; i < outcome->value->size; ++i) {
        const auto [entry, is_new] = group_of.try_emplace(outcome->names.variable(i).name, groups.size());
        if (is_new) groups.emplace_back();
        groups[entry->second].push_back({outcome, i});
      }
    }
    for (std::vector<Member>& group : groups) {
      std::ranges::stable_sort(group, {},
                               [](const Member& m) { return m.outcome->names.place_of[m.element]; });
      add_outcome(group, families.at(group[0].outcome->value));
    }
    if (what_.keep_draws) {
      for (const Quantity& quantity : result_.fit.quantities)
        result_.fit.draws.columns.push_back({quantity.name});
    }
  }

  void add_outcome(const std::vector<Member>& group, std::string_view family) {
    const model::OutcomeNames& first = group[0].outcome->names;
    PredictedOutcome predicted{.name = first.variable(group[0].element).name,
                               .first = members_.size(),
                               .is_discrete = true,
                               .is_category = family == "categorical" || family == "ordered_logistic"};
    if (!first.has_numbered_labels()) predicted.categories = first.categories;
    for (const Member& member : group) {
      const auto [outcome, element] = member;
      quantity_of_[outcome][element] = members_.size();
      members_.push_back(member);
      group_of_.push_back(result_.outcomes.size());
      name(result_.fit.quantities.emplace_back(), member);
      predicted.observed.push_back(shown(outcome->names, (*outcome->observed)[element]));
      predicted.is_discrete &= outcome->value->range.whole;
    }
    predicted.replicates.assign(std::min(what_.replicates, draws_), std::vector(group.size(), undefined));
    checks_.push_back(
        {{predicted.name, family, predicted.is_discrete, family == "categorical"}, group.size()});
    if (!predicted.categories.empty())
      result_.fit.notes.push_back(format("Of {}, {}.", predicted.name, model::key_to(predicted.categories)));
    result_.outcomes.push_back(std::move(predicted));
  }

  static void name(Quantity& quantity, const Member& member) {
    const model::OutcomeNames& names = member.outcome->names;
    const auto place = static_cast<std::size_t>(names.place_of[member.element]);
    quantity.variable = names.variable(member.element).name;
    quantity.index = names.variable(member.element).index(place);
    quantity.name = names.name(member.element);
  }

  void take(const model::Outcome& outcome, std::size_t first, Columns& columns, const Values& lower,
            const Values& upper) {
    for (std::size_t i = 0; i < columns.size() && outcome.names.has_numbered_labels(); ++i) {
      for (double& value : columns[i]) value = shown(outcome.names, value);
    }
    std::vector<Quantity> quantities = summarise_(columns, outcome.value->range);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::size_t element = first + i;
      const std::size_t quantity = quantity_of_.at(&outcome)[element];
      name(result_.fit.quantities[quantity] = std::move(quantities[i]), members_[quantity]);

      PredictedOutcome& predicted = result_.outcomes[group_of_[quantity]];
      const std::size_t row = quantity - predicted.first;
      for (std::size_t k = 0; k < predicted.replicates.size(); ++k)
        predicted.replicates[k][row] = columns[i][k * draws_ / predicted.replicates.size()];
      Check& check = checks_[group_of_[quantity]];
      if (!check.checker) check.checker.emplace(check.kind, draws_, options_.interval);
      if (const double observed = predicted.observed[row]; !std::isnan(observed)) {
        const Standing standing =
            Standing::of(observed, columns[i], bound_at(lower, element, -graph::infinity),
                         bound_at(upper, element, graph::infinity));
        check.checker->add(quantity, standing, columns[i]);
      }
      if (--check.awaited == 0) conclude(check, predicted);
      if (what_.keep_draws) result_.fit.draws.columns[quantity].values = std::move(columns[i]);
    }
  }

  void conclude(Check& check, PredictedOutcome& predicted) {
    const Member& first = members_[predicted.first];
    if (first.outcome->lower || first.outcome->upper)
      result_.fit.notes.push_back(
          format("{} is predicted as it would be without censoring.", predicted.name));
    predicted.check = check.checker->conclude(check.warnings);
    check.checker.reset();
    if (!predicted.check) return;
    for (ModelCheck::Surprise& surprise : predicted.check->surprises) {
      const auto [outcome, element] = members_[surprise.quantity];
      surprise.where = outcome->names.locate(element).value_or(Location{});
    }
  }

  /// Of many scalar outcomes, some are bound to lie in a far tail. One that is very far out still counts.
  void excuse_chance_misfits() {
    constexpr double inexcusable_sds = 6;
    std::size_t scalars = 0;
    std::vector<std::size_t> misfits;
    for (std::size_t i = 0; i < result_.outcomes.size(); ++i) {
      const PredictedOutcome& predicted = result_.outcomes[i];
      if (!predicted.check || predicted.observed.size() > 1) continue;
      ++scalars;
      if (predicted.check->is_misfit) misfits.push_back(i);
    }
    if (misfits.empty() || !are_chance_misfits(misfits.size(), scalars)) return;
    for (const std::size_t i : misfits) {
      PredictedOutcome& predicted = result_.outcomes[i];
      const Quantity& quantity = result_.fit.quantities[predicted.first];
      if (!predicted.check || std::abs(predicted.observed[0] - quantity.mean) > inexcusable_sds * quantity.sd)
        continue;
      predicted.check->is_misfit = false;
      for (ModelCheck::Statistic& statistic : predicted.check->statistics) statistic.is_misfit = false;
      checks_[i].warnings.clear();
    }
  }

  const PredictOptions& what_;
  const Options& options_;
  Prediction& result_;
  std::size_t draws_;
  ColumnSummariser summarise_;
  std::span<const model::Outcome* const> outcomes_;
  std::unordered_map<const model::Outcome*, std::vector<std::size_t>> quantity_of_;
  std::vector<Member> members_;        ///< By quantity.
  std::vector<std::size_t> group_of_;  ///< By quantity: its place in `Prediction::outcomes`.
  std::vector<Check> checks_;          ///< Beside those.
};

}  // namespace

double shown(const model::OutcomeNames& names, double value) {
  return names.has_numbered_labels() && value >= 1
             ? names.category_numbers[static_cast<std::size_t>(value) - 1]
             : value;
}

void add_outcomes(const Predictor& predictor, const model::Model& model,
                  std::span<const model::Outcome* const> outcomes, const PredictOptions& what,
                  const Options& options, Prediction& result) {
  Assembly(model, outcomes, what, options, result).run(predictor);
}

}  // namespace bmi::plan
