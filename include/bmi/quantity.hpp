#pragma once

#include <limits>
#include <memory>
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

/// The distribution function of one quantity. It is immutable, and outlives the model and the data.
class Cdf {
 public:
  struct Traits {
    bool is_exact = false;  ///< It owes nothing to random draws.
    bool is_whole = false;  ///< The quantity takes whole values only.
  };

  explicit Cdf(Traits kind) : traits(kind) {}
  virtual ~Cdf() = default;

  /// The probability of being at most x.
  virtual double at(double x) const = 0;
  virtual double quantile(double below) const = 0;

  const Traits traits;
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

  /// For drawing it; it may be interpolated between a few dozen quantiles. Null for a point estimate, and may
  /// be for a constant, or where `probabilities` says it all.
  std::shared_ptr<const Cdf> cdf;
};

}  // namespace bmi
