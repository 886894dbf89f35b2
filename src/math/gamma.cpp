#include <algorithm>
#include <array>
#include <boost/math/special_functions/polygamma.hpp>
#include <cmath>

#include "math/boost_policy.hpp"
#include "math/constants.hpp"
#include "math/special.hpp"

namespace bmi::math {
namespace {

/// Where that series becomes exact, once differentiated `order` times.
constexpr double series_start(int order) { return 10 + 2 * order; }

/// Up to this many whole steps, the recurrence Γ(x + 1) = x Γ(x) is the quickest way.
constexpr int few_steps = 16;

bool is_whole_within(double x, int low, int high) {
  return x >= low && x <= high && x == static_cast<int>(x);
}

/// The derivative of order n of x^-power is this times x^-(power + n).
double power_rule(int power, int n) {
  double factor = 1;
  for (int i = 0; i < n; ++i) factor *= -(power + i);
  return factor;
}

/// Walks through (x + step)^-k - x^-k for k = 1, 2, ..., without cancelling.
class PowerGap {
 public:
  PowerGap(double x, double step) : from_(1 / x), to_(1 / (x + step)), first_(-(step * to_) * from_) {}

  /// `power` may not fall from one call to the next.
  double at(int power) {
    for (; power_ < power; ++power_) {
      gap_ = to_ * gap_ + from_power_ * first_;
      from_power_ *= from_;
    }
    return gap_;
  }

 private:
  double from_, to_, first_;
  int power_ = 0;
  double from_power_ = 1, gap_ = 0;
};

/// The change in a derivative of the Stirling error, between two points at which its series holds.
double stirling_difference(int order, PowerGap& gap) {
  double sum = 0;
  for (int power = 1; const double coefficient : stirling_series) {
    sum += coefficient * power_rule(power, order) * gap.at(power + order);
    power += 2;
  }
  return sum;
}

/// Whether two values of a function like lgamma are far enough apart to be subtracted.
bool is_long_step(double x, double step) { return std::abs(step) > 0.1 * x; }

}  // namespace

double lgamma(double x) {
  int sign = 0;  // `std::lgamma` would write this to a global.
  return x == -infinity ? not_a_number : ::lgamma_r(x, &sign);
}

double polygamma(double order, double x) {
  if (!is_whole_within(order, 0, max_order) || !(x > -infinity)) return not_a_number;
  const int n = static_cast<int>(order);
  if (x == 0) return n % 2 == 0 ? -infinity : infinity;
  if (x == infinity) return n == 0 ? infinity : 0;
  if (x < 0 && x == std::floor(x)) return not_a_number;
  if (x < -1e9) {
    // Boost's reflection would overflow an int. Its periodic term is the same at the fractional part.
    const double part = x - std::floor(x);
    return polygamma(order, part) +
           (n % 2 == 0 ? 1 : -1) * (polygamma(order, 1 - x) - polygamma(order, 1 - part));
  }
  return boost::math::polygamma(n, x, BoostPolicy{});
}

double stirling_error(double x) {
  if (x < series_start(0)) return lgamma(x + 1) - (x + 0.5) * std::log(x) + x - log_sqrt_two_pi;
  const double inverse = 1 / x;
  double sum = 0;
  for (std::size_t k = stirling_series.size(); k-- > 0;) sum = stirling_series[k] + sum * (inverse * inverse);
  return sum * inverse;
}

double stirling_error_derivative(double order, double x) {
  if (!is_whole_within(order, 1, max_order) || !(x >= 0)) return not_a_number;
  const int n = static_cast<int>(order);
  if (x == 0) return n % 2 == 0 ? infinity : -infinity;
  if (x < series_start(n)) {
    const double of_log = n == 1 ? std::log(x) : power_rule(1, n - 2) * std::pow(x, 1 - n);
    return polygamma(n - 1, x + 1) - of_log - 0.5 * power_rule(1, n - 1) * std::pow(x, -n);
  }
  double sum = 0;
  for (int k = static_cast<int>(stirling_series.size()); k-- > 0;) {
    sum = stirling_series[k] * power_rule(2 * k + 1, n) + sum / (x * x);
  }
  return sum * std::pow(x, -1 - n);
}

double log_rising(double x, double step) {
  if (!(x >= 0 && x + step >= 0)) return not_a_number;
  if (step == 0) return 0;
  if (is_whole_within(step, 1, few_steps) && x > 1e-300 && x < 1e18) {
    double product = x;
    for (int k = 1; k < step; ++k) product *= x + k;
    return std::log(product);
  }
  if (std::isinf(x + step)) return step * infinity;
  double shifted = 0;
  if (std::min(x, x + step) < series_start(0)) {
    if (is_long_step(x, step)) return lgamma(x + step) - lgamma(x);
    for (; x < series_start(0); ++x) shifted += step / x * (1 + shifted);
    shifted = std::log1p(shifted);
  }
  PowerGap gap(x, step);
  const double growth = step > -0.5 * x ? std::log1p(step / x) : std::log((x + step) / x);
  return (x - 0.5) * growth + step * (std::log(x + step) - 1) + stirling_difference(0, gap) - shifted;
}

double polygamma_difference(double order, double x, double step) {
  if (!is_whole_within(order, 0, max_order) || !(x >= 0 && x + step >= 0)) return not_a_number;
  if (step == 0 || (x == infinity && step < infinity)) return 0;
  const int n = static_cast<int>(order);
  double sum = 0;
  if (n == 0 && is_whole_within(step, 1, few_steps)) {
    for (int k = 0; k < step; ++k) sum += 1 / (x + k);
    return sum;
  }
  if (is_long_step(x, step)) return polygamma(n, x + step) - polygamma(n, x);
  const double factorial = power_rule(1, n);  // With the sign of (-1)^n.
  for (; x < series_start(n + 1); ++x) sum -= factorial * PowerGap(x, step).at(n + 1);
  PowerGap gap(x, step);
  sum += n == 0 ? std::log1p(step / x) : power_rule(1, n - 1) * gap.at(n);
  sum -= 0.5 * factorial * gap.at(n + 1);
  return sum + stirling_difference(n + 1, gap);
}

double lbeta(double a, double b) {
  if (!(a >= 0 && b >= 0)) return not_a_number;
  const auto [small, large] = std::minmax(a, b);
  if (small == 0) return infinity;
  if (large == infinity) return -infinity;
  return lgamma(small) - log_rising(large, small);
}

double lchoose(double n, double k) {
  if (!(n > -1) || std::isnan(n - k)) return not_a_number;
  const double fewer = std::min(k, n - k);
  if (fewer <= -1) return fewer == std::floor(fewer) ? -infinity : not_a_number;
  return log_rising(n - fewer + 1, fewer) - log_rising(1, fewer);
}

}  // namespace bmi::math
