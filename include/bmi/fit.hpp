#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/options.hpp"
#include "bmi/quantity.hpp"

namespace bmi {

/// Draws from the posterior, one column per quantity; the sampler's own columns end in "__".
struct Draws {
  struct Column {
    std::string name;
    std::vector<double> values;  ///< The first chain's draws, then the second's, and so on.
  };
  std::size_t chains = 0;
  std::size_t per_chain = 0;
  std::vector<Column> columns;
};

/// The result of `infer`.
struct Fit {
  Method method = Method::automatic;  ///< The method that ran; never `automatic`.
  std::string reason;                 ///< Why that one, as a sentence.
  bool prior_only = false;            ///< The model has no likelihood, so this is its prior.
  bool trusted = true;                ///< No check failed. When false, `warnings` says why.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;  ///< What bmi did that a reader should know: missing values, rewrites.
  double log_evidence = undefined;
  double log_evidence_error = undefined;
  double log_likelihood = undefined;  ///< At the estimates of `map` or `mle`.
  std::vector<Quantity> quantities;   ///< Every element of every kept parameter, then of every kept report.
  Draws draws;

  std::uint64_t seed = 1;
  double interval = 0.95;
  bool hdi = false;
  std::size_t warmup = 0;  ///< Per chain.
  std::size_t divergences = 0;
  std::vector<Input> inputs;

  /// The quantity of that name; throws `Error` if there is none.
  const Quantity& quantity(std::string_view name) const;
};

/// The result of `evaluate`.
struct Evaluation {
  struct Element {
    std::string name;
    double value = 0;
    double gradient = undefined;  ///< Undefined for a discrete parameter or a report.
  };
  double log_density = 0;
  std::vector<Element> quantities;
  std::vector<std::string> notes;
};

}  // namespace bmi
