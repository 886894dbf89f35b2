#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bmi/compare.hpp"
#include "bmi/data.hpp"
#include "bmi/fit.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"
#include "bmi/output.hpp"
#include "bmi/predict.hpp"

// Results as HTML with inline SVG. It loads nothing, has no scripts, and stays small however large the
// result.

namespace bmi {

/// What a report sets beside a fit. A plot that needs a missing part is left out.
struct Background {
  /// Of the quantities whose priors are proper; of a long array, the first elements only.
  std::optional<std::vector<Quantity>> priors;

  Draws draws;                           ///< From the posterior, if the fit kept none.
  std::optional<Prediction> prediction;  ///< Of the fitted rows.
  std::vector<std::string> notes;        ///< Why a part is missing, or rough.
};

/// For `fit`, which came from this model, data and options. Large models get fewer draws, to bound the work.
/// On a request to stop, it returns the parts that it has.
Background background_of(const Model& model, const Data& data, const Fit& fit, const Options& options = {});

/// A whole page. Of the options, it reads `all`.
std::string to_html(const Model& model, const Fit& fit, const Background& background = {},
                    const TableOptions& options = {});
std::string to_html(const Model& model, const Prediction& prediction, const TableOptions& options = {});
std::string to_html(std::span<const Model> models, const Comparison& comparison);

enum class Plot {
  posteriors,  ///< Each over its prior.
  intervals,   ///< For each element of each array, or for each point estimate.
  chains,      ///< Traces and ranks.
  pairs,       ///< With divergences marked.
  predictive,  ///< The data against the predictive distribution.
};

/// One section of a page, as an element with its own style, for a notebook. Empty where it does not apply.
/// It shows the named `variables`, or any if there are none.
std::string plot_html(Plot plot, const Fit& fit, const Background& background = {},
                      std::span<const std::string> variables = {});
std::string plot_html(const Prediction& prediction);
std::string plot_html(const Comparison& comparison);

}  // namespace bmi
