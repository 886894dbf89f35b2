#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/error.hpp"
#include "bmi/fit.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"
#include "bmi/output.hpp"
#include "bmi/stored.hpp"

namespace bmi {

struct PredictOptions {
  std::optional<Data> on;       ///< New rows to predict, in place of the fitted ones.
  bool keep_draws = false;      ///< Fill `Prediction::fit.draws`, which takes rows times draws of memory.
  std::size_t replicates = 20;  ///< How many whole replicated data sets to keep.
};

/// How well a model reproduces the values of one outcome that it was fitted to.
struct ModelCheck {
  /// The share of the values inside their central predictive intervals of this mass. A value that lies across
  /// the end of one, as a discrete or a censored value may, counts in part.
  struct Coverage {
    double interval = 0;
    double covered = 0;
  };

  /// A feature of the data, against the same feature of replicated data sets.
  struct Statistic {
    std::string name;  ///< "mean", "dispersion", "sd", "min", "max" or "zeros".
    double observed = undefined;
    double lower = undefined;  ///< With `upper`, the central 95% of the replicates.
    double upper = undefined;
    double p_value = undefined;  ///< The share of the replicates that are greater, and half of the equal.
    bool is_misfit = false;
  };

  struct Surprise {
    std::size_t quantity = 0;  ///< Its place in `Prediction::fit.quantities`.
    Location where;            ///< With no file for inline data.
    double observed = undefined;
    double tail = undefined;  ///< The predictive probability of a value so far out on its side, or further.
  };

  std::size_t values = 0;
  bool is_censored = false;  ///< Some of them are.
  std::vector<Coverage> coverage;
  std::vector<Statistic> statistics;  ///< None if some values are censored, since the replicates are not.
  std::vector<Surprise> surprises;    ///< The few furthest outside their intervals, the furthest first.
  bool is_misfit = false;             ///< The warnings say how.
};

/// The elements of one outcome, such as `y`.
struct PredictedOutcome {
  std::string name;
  std::size_t first = 0;  ///< Where its elements begin in `Prediction::fit.quantities`.
  bool is_discrete = false;
  bool is_category = false;             ///< Ordered or not, so its probabilities say more than its mean.
  std::vector<std::string> categories;  ///< The labels that the values 1, 2, … stand for, if they do.

  std::vector<double> observed;                 ///< For each element; NaN where it is missing.
  std::vector<std::vector<double>> replicates;  ///< Data sets like `observed`, from evenly spaced draws.
  std::optional<ModelCheck> check;              ///< Unless every value is missing.
};

/// The result of `posterior_predictive`.
struct Prediction {
  /// How the posterior was found and whether to trust it. Its quantities and draws are the predicted ones:
  /// each element of each outcome and then, for new rows, of each report.
  Fit fit;
  std::vector<PredictedOutcome> outcomes;
};

/// Fits the model, and gives the distribution of its outcomes.
Prediction posterior_predictive(const Model& model, const Data& data, const PredictOptions& what = {},
                                const Options& options = {});

/// The same from the draws of a fit of this model and data: one from `infer` with `Options::draw_exact`, or
/// a stored one. Of `options` these read the seed, the threads, the interval and the request to stop.
Prediction posterior_predictive(const Model& model, const Data& data, const Fit& posterior,
                                const PredictOptions& what = {}, const Options& options = {});
Prediction posterior_predictive(const Model& model, const Data& data, StoredDraws stored,
                                const PredictOptions& what = {}, const Options& options = {});

std::string to_table(const Prediction& prediction, const TableOptions& options = {});
std::string to_json(const Prediction& prediction);

}  // namespace bmi
