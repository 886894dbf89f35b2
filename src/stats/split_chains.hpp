#pragma once

#include <cstddef>
#include <span>

namespace bmi::stats {

/// The convergence diagnostics of Vehtari et al. (2021) for one series of values. Both are NaN for a
/// constant.
class SplitChains {
 public:
  /// `series` is two or more half-chains of `length` values, end to end. Each is centred in place.
  SplitChains(std::span<double> series, std::size_t length);

  double rhat() const;

  /// By Geyer's initial monotone sequence. It exceeds the number of draws when they alternate.
  double effective_size() const;

 private:
  std::span<const double> centred_;
  std::size_t length_;
  double within_ = 0;  ///< The mean of the chains' variances.
  double pooled_ = 0;  ///< The estimate of the posterior variance, which counts the spread between chains.
};

}  // namespace bmi::stats
