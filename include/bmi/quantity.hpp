#pragma once

#include <limits>
#include <string>
#include <vector>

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

}  // namespace bmi
