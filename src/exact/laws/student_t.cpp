#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "exact/laws/families.hpp"
#include "math/boost_policy.hpp"
#include "math/special.hpp"

namespace bmi::exact {
namespace {

/// The margin of a normal whose precision is gamma.
class StudentT : public Law {
 public:
  StudentT(double df, double location, double scale) : df_(df), location_(location), scale_(scale) {}

  std::string family() const override { return "student_t"; }
  std::string name() const override { return call_of(family(), {df_, location_, scale_}); }
  Interval support() const override { return {-math::infinity, math::infinity}; }
  double mean() const override { return df_ > 1 ? location_ : math::not_a_number; }
  double sd() const override { return df_ > 2 ? scale_ * std::sqrt(df_ / (df_ - 2)) : math::not_a_number; }
  double mode() const override { return location_; }

  double log_density(double x) const override {
    return -(df_ + 1) / 2 * std::log1p(z(x) * z(x) / df_) - math::lbeta(df_ / 2, 0.5) -
           std::log(scale_ * std::sqrt(df_));
  }
  double log_below(double x) const override { return std::log(boost::math::cdf(standard(), z(x))); }
  double log_above(double x) const override { return std::log(boost::math::cdf(standard(), -z(x))); }
  double quantile(double below) const override {
    return location_ + scale_ * boost::math::quantile(standard(), below);
  }
  double upper_quantile(double above) const override {
    return location_ - scale_ * boost::math::quantile(standard(), above);
  }
  Interval shortest_interval(double mass) const override { return equal_tails(mass); }

 private:
  boost::math::students_t_distribution<double, math::BoostPolicy> standard() const { return {df_}; }
  double z(double x) const { return (x - location_) / scale_; }

  double df_;
  double location_;
  double scale_;
};

}  // namespace

LawPointer student_t_law(double df, double location, double scale) {
  return std::make_shared<StudentT>(df, location, scale);
}

}  // namespace bmi::exact
