#include "bmi/predict.hpp"

#include <algorithm>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "base/heading.hpp"
#include "model/new_rows.hpp"
#include "plan/backend.hpp"
#include "plan/options.hpp"
#include "plan/prediction/outcomes.hpp"
#include "plan/prediction/reports.hpp"
#include "plan/prediction/stored.hpp"

namespace bmi {
namespace {

/// What is to be predicted. It is lowered before any fit, so that a fault in it costs none.
class Question {
 public:
  Question(const Model& model, const Data& data, const PredictOptions& what, const Options& options)
      : what_(what), options_(options), allowance_(options) {
    plan::validate(options);
    fitted_ = model::lower_without_reports(model.program(), data.catalogue());
    if (what.on) {
      ask_of_new_rows(model::lower_for_new_rows(model.program(), data.catalogue(), what.on->catalogue()));
    } else {
      generative_ = model::lower_for_prediction(model.program(), data.catalogue());
      for (const model::Outcome& outcome : generative_.outcomes) outcomes_.push_back(&outcome);
    }
    if (outcomes_.empty() && reports_.empty()) {
      fail(Location{.file = model.program().source->name}, "this model has no outcome to predict",
           "an outcome is data on the left of '~'; for any other fresh value, write report name = draw(…)");
    }
  }

  const model::Model& fitted() const { return fitted_; }

  Prediction answer(const Fit& posterior) const {
    if (posterior.draws.chains * posterior.draws.per_chain == 0) {
      fail_usage("a prediction needs draws from the posterior, and this fit has none",
                 "fit with Options::draw_exact");
    }
    std::vector<graph::Expr> wanted = plan::values_of(reports_);
    for (const model::Outcome* outcome : outcomes_) wanted.push_back(outcome->value);
    const plan::Predictor predictor(generative_, {posterior.draws, fitted_, unrelated_}, wanted, options_);

    Prediction result{without_figures(posterior)};
    Fit& fit = result.fit;
    plan::add_outcomes(predictor, generative_.model, outcomes_, what_, options_, result);
    const std::size_t first_report = fit.quantities.size();
    plan::add_reports(predictor, reports_, what_.keep_draws, options_, fit);
    const std::size_t earlier_warnings = fit.warnings.size();
    plan::warn_of_undefined(std::span(fit.quantities).subspan(first_report), fit.warnings);
    if (fit.warnings.size() > earlier_warnings)
      fit.notes.emplace_back(
          "A report that needs a column at each level has no value at those that the new rows lack.");
    if (generative_.has_factor)
      fit.notes.emplace_back("A factor weighs on the parameters, but not on the draws of the outcomes.");
    if (options_.stop.stop_requested()) {
      if (fit.trusted) plan::deadline_of(options_).distrust_if_cancelled(fit.trusted, fit.warnings);
      for (Draws::Column& column : fit.draws.columns)
        column.values.resize(fit.draws.chains * fit.draws.per_chain, undefined);
    }
    return result;
  }

 private:
  void ask_of_new_rows(model::NewRows rows) {
    generative_ = std::move(rows.generative);
    unrelated_ = std::move(rows.per_row);
    notes_ = std::move(rows.notes);
    for (std::size_t i = 0; i < rows.is_new.size(); ++i) {
      if (!rows.is_new[i]) continue;
      outcomes_.push_back(&generative_.outcomes[i]);
      for (const auto& array : outcomes_.back()->names.arrays) unrelated_.insert(array.names.name);
    }
    for (const model::Variable& variable : generative_.model.variables) {
      if (variable.is_report) reports_.push_back(&variable);
    }
  }

  Fit without_figures(const Fit& posterior) const {
    Fit fit = heading_of(posterior);
    fit.seed = options_.seed;
    fit.interval = options_.interval;
    fit.hdi = options_.hdi;
    if (what_.on) std::ranges::copy(what_.on->catalogue().inputs(), std::back_inserter(fit.inputs));
    std::ranges::copy(notes_, std::back_inserter(fit.notes));
    return fit;
  }

  const PredictOptions& what_;
  const Options& options_;
  Allowance allowance_;
  model::Model fitted_;
  model::Generative generative_;
  std::vector<const model::Outcome*> outcomes_;
  std::vector<const model::Variable*> reports_;
  std::set<std::string> unrelated_;
  std::vector<std::string> notes_;
};

}  // namespace

Prediction posterior_predictive(const Model& model, const Data& data, const PredictOptions& what,
                                const Options& options) {
  if (options.method == Method::map || options.method == Method::mle)
    fail_usage("a prediction needs draws, and a point estimate has none",
               "the method 'laplace' draws from a normal approximation");
  const Question question(model, data, what, options);
  Fit posterior = plan::draw_parameters(question.fitted(), options, plan::Figures::unwanted);
  posterior.inputs = plan::inputs_of(model, data);
  return question.answer(posterior);
}

Prediction posterior_predictive(const Model& model, const Data& data, const Fit& posterior,
                                const PredictOptions& what, const Options& options) {
  return Question(model, data, what, options).answer(posterior);
}

Prediction posterior_predictive(const Model& model, const Data& data, StoredDraws stored,
                                const PredictOptions& what, const Options& options) {
  const Question question(model, data, what, options);
  return question.answer(plan::restore(model, data, question.fitted(), std::move(stored), options));
}

}  // namespace bmi
