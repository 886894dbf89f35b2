#pragma once

#include <vector>

#include "model/outcome.hpp"

namespace bmi::model {

/// What was an observed site, or the present or the missing members of one.
struct Outcome {
  Expr value;       ///< The input that stands for its draws, which is the value of a latent site.
  Values observed;  ///< NaN where it is missing.
  Expr totals;      ///< Of a multinomial: those of the observed counts.
  OutcomeNames names;

  /// The bounds of a `censored` that were made from the outcome itself, as in survival data, and that the
  /// site has lost. Each is empty, or a scalar, or has the shape of the outcome.
  Expr lower;
  Expr upper;
};

/// A model whose outcomes are to be drawn. It has only latent sites, and they have no densities: the priors,
/// one for each `draw(d)` in a report, and the outcomes. Factors are left out.
struct Generative {
  Model model;
  std::vector<Outcome> outcomes;

  /// Each data name that has drawn cells, whole and on its own scale: `y`, even where `log(y)` is drawn.
  std::vector<Variable> data;

  bool has_factor = false;
};

/// `lower`, less the reports, so that it infers only those missing cells that the likelihood needs.
Model lower_without_reports(const syntax::Program& program, const data::Catalogue& catalogue);

/// For prediction of the fitted rows: the model reads the outcomes that are there, and draws of the missing.
Generative lower_for_prediction(const syntax::Program& program, const data::Catalogue& catalogue);

}  // namespace bmi::model
