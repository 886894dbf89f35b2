#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "bmi/options.hpp"

namespace bmi {

/// A figure that does not exist or does not apply, such as the mean of a Cauchy. Test with `std::isnan`.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The posterior probability of one value of a discrete quantity.
struct Probability {
  double value = 0;
  double probability = 0;
};

/// The posterior of one element of a parameter or a report.
struct Quantity {
  std::string name;                ///< "theta[A]"
  std::string variable;            ///< "theta"
  std::vector<std::string> index;  ///< {"A"}
  bool is_report = false;
  bool is_condition = false;  ///< It is true or false, so its mean is a probability.
  std::string distribution;   ///< "beta(2, 11)", or empty when it has no named closed form.
  double mean = undefined;
  double sd = undefined;
  double mode = undefined;
  double median = undefined;
  double estimate =
      undefined;          ///< Under `map` and `mle`, whose only other figures are `se`, `lower` and `upper`.
  double se = undefined;  ///< Undefined where the maximum is on a boundary or a kink.
  double lower = undefined;
  double upper = undefined;
  double mcse = undefined;  ///< The Monte Carlo standard error of the mean; 0 when it is exact.
  double ess_bulk = undefined;
  double ess_tail = undefined;
  double rhat = undefined;
  std::vector<Probability> probabilities;  ///< By value, for a discrete quantity with few values.
};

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

/// A model or data file behind a result.
struct Input {
  std::string name;
  std::string hash;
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
