#pragma once

#include <span>
#include <vector>

#include "base/rng.hpp"

// Where true values fall among draws, and whether those places are uniform.

namespace bmi::stats {

/// The place of `value` among `draws`, between 0 and 1. Ties and the gaps between draws are split at random,
/// so it is exactly uniform if `value` is one more draw, however few there are. NaN if any is.
double randomised_rank(double value, std::span<const double> draws, Rng& rng);

/// Three tests that some ranks are independent and uniform. Each is valid for any number of them. The normal
/// scores of such ranks are standard normal, and the first two tests are of their mean and variance.
struct Uniformity {
  double mean = 0;
  double sd = 1;
  double p_mean = 1;
  double p_sd = 1;
  double p_shape =
      1;  ///< Kolmogorov and Smirnov's, by the bound of Dvoretzky, Kiefer, Wolfowitz and Massart.

  /// Of the three together, by Bonferroni's rule.
  double p_value() const;
};

/// There must be at least two ranks.
Uniformity test_uniformity(std::vector<double> ranks);

/// Holm's adjustment: to reject where the result is below α wrongly rejects any with a chance of at most α,
/// however the tests depend on one another.
std::vector<double> holm_adjusted(std::span<const double> p_values);

}  // namespace bmi::stats
