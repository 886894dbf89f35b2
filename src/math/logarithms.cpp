#include <algorithm>
#include <cmath>
#include <numbers>

#include "math/constants.hpp"
#include "math/special.hpp"

namespace bmi::math {

double logit(double p) {
  if (p > 0.25 && p < 0.75) return std::log1p((2 * p - 1) / (1 - p));
  return std::log(p / (1 - p));
}

double inv_logit(double x) {
  const double odds = std::exp(-std::abs(x));
  return (x < 0 ? odds : 1) / (1 + odds);
}

double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

// Mächler (2012).
double log1mexp(double x) {
  return x > -std::numbers::ln2 ? std::log(-std::expm1(x)) : std::log1p(-std::exp(x));
}

double log_add_exp(double a, double b) {
  if (a == b) return a + std::numbers::ln2;
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

double log_diff_exp(double a, double b) { return b == -infinity ? a : a + log1mexp(b - a); }

double log_ratio(double a, double b) {
  const double ratio = a / b;
  if (ratio > 0.5 && ratio < 2) return std::log1p((a - b) / b);
  return std::isnormal(ratio) ? std::log(ratio) : std::log(a) - std::log(b);
}

double expm1mx(double x) {
  if (!(std::abs(x) < 0.1)) return x == infinity ? x : std::expm1(x) - x;
  double series = 1;
  for (int n = 11; n > 2; --n) series = 1 + series * (x / n);
  return 0.5 * x * x * series;
}

double xlogy(double a, double b) { return a == 0 ? 0 : a * std::log(b); }

double deviance(double a, double b) { return deviance(a, b, a - b); }

double deviance(double a, double b, double difference) {
  if (!(a >= 0 && b >= 0)) return not_a_number;
  if (a == 0) return b;
  if (std::isinf(difference)) return infinity;
  const double v = 0.5 * difference / (0.5 * a + 0.5 * b);
  if (!(std::abs(v) < 0.1)) return a * log_ratio(a, b) - difference;
  // Loader (2000): log(a / b) = 2 atanh(v), and the first term of that series cancels exactly.
  const double w = v * v;
  double series = 0;
  for (const double term : {1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3}) {
    series = w * (term + series);
  }
  return v * (difference + 2 * series * a);
}

}  // namespace bmi::math
