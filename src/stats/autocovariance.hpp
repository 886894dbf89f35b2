#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace bmi::stats {

/// The autocovariance of centred chains of one length, laid end to end, averaged over the chains.
/// Most chains forget within a few lags, so each lag is computed only when it is asked for.
class Autocovariance {
 public:
  Autocovariance(std::span<const double> centred, std::size_t length) : centred_(centred), length_(length) {}

  double at(std::size_t lag);

 private:
  void transform();

  std::span<const double> centred_;
  std::size_t length_;
  std::vector<double> sums_by_lag_;  ///< Empty until a long lag makes a Fourier transform worth its cost.
};

}  // namespace bmi::stats
