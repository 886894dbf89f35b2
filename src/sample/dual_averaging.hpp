#pragma once

#include <algorithm>
#include <cmath>

namespace bmi::sample {

/// Seeks the step size with a given mean acceptance (Hoffman and Gelman 2014, section 3.2).
class DualAveraging {
 public:
  /// A larger `caution` keeps the trials nearer to `step_size`.
  explicit DualAveraging(double step_size = 1, double caution = 1)
      : anchor_(std::log(step_size)), caution_(caution), log_average_(anchor_) {}

  /// Takes the target less the acceptance of the last trial, and gives the next step size to try.
  double update(double shortfall) {
    ++count_;
    mean_shortfall_ += (shortfall - mean_shortfall_) / (count_ + 10);
    const double log_trial =
        std::clamp(anchor_ - mean_shortfall_ * std::sqrt(count_) / caution_, -600.0, 600.0);
    log_average_ += std::pow(count_, -0.75) * (log_trial - log_average_);
    return std::exp(log_trial);
  }

  double best() const { return std::exp(log_average_); }

 private:
  double anchor_;
  double caution_;
  double log_average_;
  double mean_shortfall_ = 0;
  double count_ = 0;
};

}  // namespace bmi::sample
