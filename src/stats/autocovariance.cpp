#include "stats/autocovariance.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <unsupported/Eigen/FFT>

#include "stats/vectors.hpp"

namespace bmi::stats {
namespace {

/// About as many lags as cost the same as the transform.
constexpr std::size_t direct_lags = 128;

BMI_WIDE double lagged_sum(std::span<const double> centred, std::size_t length, std::size_t lag) {
  double result = 0;
  for (std::size_t first = 0; first < centred.size(); first += length) {
    result += dot(&centred[first], &centred[first + lag], length - lag);
  }
  return result;
}

}  // namespace

double Autocovariance::at(std::size_t lag) {
  if (lag >= direct_lags && sums_by_lag_.empty()) transform();
  const double products = sums_by_lag_.empty() ? lagged_sum(centred_, length_, lag) : sums_by_lag_[lag];
  return products / static_cast<double>(centred_.size());
}

void Autocovariance::transform() {
  Eigen::FFT<double> fft;
  std::vector<double> padded(std::bit_ceil(2 * length_));
  std::vector<std::complex<double>> spectrum;
  std::vector<std::complex<double>> power(padded.size());
  for (std::size_t first = 0; first < centred_.size(); first += length_) {
    std::copy_n(&centred_[first], length_, padded.begin());
    fft.fwd(spectrum, padded);
    for (std::size_t i = 0; i < power.size(); ++i) power[i] += std::norm(spectrum[i]);
  }
  fft.inv(sums_by_lag_, power);
}

}  // namespace bmi::stats
