#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"
#include "bmi/output.hpp"
#include "bmi/quantity.hpp"

namespace bmi {

struct CompareOptions {
  std::vector<double> prior_odds;  ///< One for each model; empty for equal odds.

  /// The most refits of each model, for units where importance sampling fails. Unset: 200 for small data,
  /// falling to 10 for large.
  std::optional<int> max_refits;
};

/// How well a model predicts each unit of the data from all the others.
struct CrossValidation {
  double elpd = undefined;  ///< The expected log predictive density, summed over the units.
  double elpd_se = undefined;
  double elpd_diff = undefined;  ///< From the best model, so never positive.
  double elpd_diff_se = undefined;
  double effective_parameters = undefined;

  // By unit, in the order of `Comparison::units`; empty if `elpd` is undefined.
  std::vector<double> pointwise;
  std::vector<double> pareto_k;

  double k_limit = undefined;  ///< Importance sampling is reliable for a Pareto k up to this.

  // How many units have a k up to the limit, from there up to 1, and beyond.
  std::size_t good = 0;
  std::size_t bad = 0;
  std::size_t very_bad = 0;
  std::size_t refits = 0;  ///< How many of the last two kinds got their figure from a fit without them.
};

/// The result of `compare`. For each figure that is undefined, `warnings` has the reason.
struct Comparison {
  struct Entry {
    std::string name;
    Method method = Method::automatic;  ///< The one that fitted it.
    double log_evidence = undefined;
    double log_evidence_error = undefined;
    double prior_probability = undefined;
    double probability = undefined;  ///< Undefined unless every model has an evidence.
    CrossValidation loo;

    /// The log of its Bayes factor against the model with the most evidence, so never positive.
    double log_bayes_factor = undefined;
    std::string strength;  ///< Of the evidence against it; empty for that model itself.
  };
  std::vector<Entry> models;  ///< In the order given.

  // The first model against the second.
  double log_bayes_factor = undefined;
  double log_bayes_factor_error = undefined;

  /// Of the evidence for whichever is favoured (Kass and Raftery 1995): "bare mention", "positive", "strong"
  /// or "very strong". Empty if there is no Bayes factor.
  std::string strength;

  std::string unit;                ///< What cross-validation leaves out: "one value of y".
  std::vector<std::string> units;  ///< Their names: "y[1]", "y[2]", …

  bool trusted = true;  ///< No check failed. When false, `warnings` says why.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::uint64_t seed = 1;
  std::vector<Input> inputs;
};

/// Fits two or more models to `data`, and compares them by their evidence and by leave-one-out
/// cross-validation. Throws `Error` if a model or the data is wrong, or the models observe different values.
Comparison compare(std::span<const Model> models, const Data& data, const Options& options = {},
                   const CompareOptions& compare_options = {});

std::string to_table(const Comparison& comparison, const TableOptions& options = {});
std::string to_json(const Comparison& comparison);

}  // namespace bmi
