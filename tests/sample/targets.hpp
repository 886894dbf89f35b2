#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "math/log_density.hpp"
#include "sample/sampler.hpp"

namespace bmi::sample::testing {

using Values = std::span<const double>;
using Gradient = std::span<double>;

/// A density written by hand, as a function that returns its logarithm and sets its gradient.
class Target final : public math::LogDensity {
 public:
  using Formula = std::function<double(Values, Gradient)>;

  Target(std::size_t dimension, Formula formula, double cost = 100)
      : formula_(std::move(formula)), unused_(dimension), cost_(cost) {}

  std::size_t dimension() const override { return unused_.size(); }
  double value(Values x) override { return formula_(x, unused_); }
  double value_and_gradient(Values x, Gradient gradient) override { return formula_(x, gradient); }
  double cost() const override { return cost_; }
  std::unique_ptr<LogDensity> clone() const override { return std::make_unique<Target>(*this); }

 private:
  Formula formula_;
  Point unused_;
  double cost_;
};

inline Target independent_normals(const Point& means, const Point& sds, double cost = 100) {
  const auto formula = [=](Values x, Gradient gradient) {
    double result = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double z = (x[i] - means[i]) / sds[i];
      gradient[i] = -z / sds[i];
      result -= z * z / 2;
    }
    return result;
  };
  return {means.size(), formula, cost};
}

inline Target standard_normals(std::size_t size, double cost = 100) {
  return independent_normals(Point(size, 0), Point(size, 1), cost);
}

/// Standard normals, every pair of which has the given correlation.
inline Target correlated_normals(std::size_t size, double correlation, double cost = 100) {
  const auto formula = [=](Values x, Gradient gradient) {
    double mean = 0;
    for (const double value : x) mean += value / static_cast<double>(size);
    const double across = 1 - correlation;
    const double along = across + static_cast<double>(size) * correlation;
    double result = 0;
    for (std::size_t i = 0; i < size; ++i) {
      gradient[i] = -(x[i] - mean) / across - mean / along;
      result -= ((x[i] - mean) * (x[i] - mean) / across + mean * mean / along) / 2;
    }
    return result;
  };
  return {size, formula, cost};
}

/// Logarithms of gamma variables, which are skewed, with a straight tail on one side and a wall on the other.
inline Target log_gammas(std::size_t size, double shape) {
  return {size, [=](Values x, Gradient gradient) {
            double result = 0;
            for (std::size_t i = 0; i < size; ++i) {
              gradient[i] = shape - std::exp(x[i]);
              result += shape * x[i] - std::exp(x[i]);
            }
            return result;
          }};
}

inline Target student_ts(std::size_t size, double degrees) {
  return {size, [=](Values x, Gradient gradient) {
            double result = 0;
            for (std::size_t i = 0; i < size; ++i) {
              gradient[i] = -(degrees + 1) * x[i] / (degrees + x[i] * x[i]);
              result -= (degrees + 1) / 2 * std::log1p(x[i] * x[i] / degrees);
            }
            return result;
          }};
}

/// The mean and log sd of normal data, under flat priors on both. The data are `centre` ± `spread`, five of
/// each, so the mean is `centre` + `spread` / 3 times a t with 9 degrees of freedom.
inline Target location_and_scale(double centre, double spread) {
  return {2, [=](Values x, Gradient gradient) {
            const double precision = std::exp(-2 * x[1]);
            const double squares = 10 * ((x[0] - centre) * (x[0] - centre) + spread * spread);
            gradient[0] = -10 * (x[0] - centre) * precision;
            gradient[1] = squares * precision - 10;
            return -10 * x[1] - squares * precision / 2;
          }};
}

/// The intercept and slope of a log rate, under flat priors, from counts of 20 and 60 at two times. The log
/// rates at those times are independent logarithms of gamma variables.
inline Target two_counts(double first_time, double second_time) {
  return {2, [=](Values x, Gradient gradient) {
            const double first = x[0] + x[1] * first_time;
            const double second = x[0] + x[1] * second_time;
            gradient[0] = (20 - std::exp(first)) + (60 - std::exp(second));
            gradient[1] = (20 - std::exp(first)) * first_time + (60 - std::exp(second)) * second_time;
            return 20 * first - std::exp(first) + 60 * second - std::exp(second);
          }};
}

}  // namespace bmi::sample::testing
