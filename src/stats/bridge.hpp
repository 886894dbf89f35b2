#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace bmi::stats {

/// The ratio of the masses of two densities, from draws of both (Bennett 1976; Meng and Wong 1996).
struct Bridge {
  /// Each list has log(numerator / denominator) at draws of that density, which may be -inf for the
  /// denominator. `share` is the numerator's part of all the effective draws. The ratio is NaN if the two
  /// never come near each other.
  Bridge(std::span<const double> at_numerator, std::span<const double> at_denominator, double share = 0.5);

  double log_ratio;

  // A term for each draw, with a mean of 1. The error of `log_ratio` is that of the second mean less the
  // first.
  std::vector<double> numerator_terms;
  std::vector<double> denominator_terms;

  /// The standard error of `log_ratio`, when the two sets of draws are independent and each is so many Markov
  /// chains, one after another.
  double error(std::size_t chains) const;
};

/// The effective size of a series that is so many chains of one length, at most its real size.
double effective_size(std::span<const double> series, std::size_t chains);

/// The variance of the mean of such a series.
double variance_of_mean(std::span<const double> series, std::size_t chains);

}  // namespace bmi::stats
