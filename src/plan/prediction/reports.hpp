#pragma once

#include <span>
#include <vector>

#include "plan/draws/draw_table.hpp"
#include "plan/prediction/predictor.hpp"

// Results that are made from the draws of a finished fit.

namespace bmi::plan {

/// Summarises columns of draws that are laid out as those of a fit.
class ColumnSummariser {
 public:
  ColumnSummariser(const Fit& fit, const Options& options);

  /// One quantity for each column, with its figures and no name.
  std::vector<Quantity> operator()(const Columns& columns, const graph::Range& range) const;

 private:
  stats::Summariser summariser_;
  int threads_;
};

/// Adds the quantities of some reports to a fit, and their draws if it is to `keep_draws`.
void add_reports(const Predictor& predictor, Variables reports, bool keep_draws, const Options& options,
                 Fit& fit);

/// Adds reports of the generative model to a fit of `fitted`, from its own draws.
void extend_with_reports(const model::Generative& generative, const model::Model& fitted, Variables reports,
                         const Options& options, Fit& fit);

/// Leaves the quantities of these variables and their draws, in this order, and then the sampler's columns.
void keep_only(Variables variables, Fit& fit);

/// Warns of the first quantity of each variable that is not a number in some draws.
void warn_of_undefined(std::span<const Quantity> quantities, std::vector<std::string>& warnings);

/// The parameters of the fitted model and the reports of the generative one, which include those that draw.
model::Model all_variables(const model::Model& fitted, const model::Generative& generative);

}  // namespace bmi::plan
