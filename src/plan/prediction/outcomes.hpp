#pragma once

#include <span>

#include "bmi/predict.hpp"
#include "plan/prediction/predictor.hpp"

namespace bmi::plan {

/// A categorical outcome is drawn as a place among its labels, and shown as the number that the label is.
double shown(const model::OutcomeNames& names, double value);

/// Fills an empty prediction with some outcomes of a generative `model`: their summaries, replicates and
/// checks.
void add_outcomes(const Predictor& predictor, const model::Model& model,
                  std::span<const model::Outcome* const> outcomes, const PredictOptions& what,
                  const Options& options, Prediction& result);

}  // namespace bmi::plan
