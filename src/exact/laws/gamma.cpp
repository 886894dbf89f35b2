#include <cmath>

#include "base/format.hpp"
#include "dist/noise.hpp"
#include "exact/laws/families.hpp"
#include "exact/laws/saddle.hpp"

namespace bmi::exact {
namespace {

/// x, where g = rate x^exponent is gamma(shape, 1). So one family serves a rate or a precision (exponent 1),
/// a variance (-1) and a standard deviation (-2).
class Gamma : public Law {
 public:
  Gamma(double shape, double rate, double exponent) : shape_(shape), rate_(rate), exponent_(exponent) {}

  std::string family() const override {
    return format("{}{}", std::abs(exponent_) == 1 ? "" : "a power of ", base_family());
  }
  std::string name() const override {
    const std::string base = call_of(base_family(), {shape_, rate_});
    if (std::abs(exponent_) == 1) return base;
    return std::abs(exponent_) == 2 ? format("sqrt({})", base) : format("{}^{:.6g}", base, std::abs(root()));
  }
  Interval support() const override { return {0, math::infinity}; }

  double mean() const override {
    if (shape_ + root() <= 0) return math::not_a_number;
    if (exponent_ == 1) return shape_ / rate_;
    return std::exp(log_gamma_ratio(shape_) - root() * std::log(rate_));
  }

  double sd() const override {
    if (shape_ + 2 * root() <= 0) return math::not_a_number;
    if (exponent_ == 1) return std::sqrt(shape_) / rate_;
    // The log of E[x²] / E[x]² is a second difference of lgamma, which at a huge shape is its curvature.
    const double middle = shape_ + root();
    const double excess = shape_ > 1e5 ? root() * root() * math::polygamma(1, middle)
                                       : log_gamma_ratio(middle) - log_gamma_ratio(shape_);
    return mean() * std::sqrt(std::expm1(excess));
  }

  double mode() const override { return from_gamma(std::max(shape_ - root(), 0.0)); }

  double log_density(double x) const override {
    return log_gamma_term(shape_, to_gamma(x)) + std::log(std::abs(exponent_)) - std::log(x);
  }
  double log_below(double x) const override { return log_tail(x, exponent_ > 0); }
  double log_above(double x) const override { return log_tail(x, exponent_ < 0); }

  double quantile(double below) const override {
    if (exponent_ > 0) return from_gamma(math::gamma_quantile(shape_, below));
    return from_gamma(Gamma(shape_, 1, 1).upper_quantile(below));
  }
  double upper_quantile(double above) const override {
    return exponent_ > 0 ? Law::upper_quantile(above) : from_gamma(math::gamma_quantile(shape_, above));
  }

  LawPointer size_biased() const override {
    return shape_ + root() > 0 ? gamma_law(shape_ + root(), rate_, exponent_) : nullptr;
  }

  double draw(Rng& rng) const override {
    return std::exp((dist::draw_log_gamma(rng, shape_) - std::log(rate_)) * root());
  }

 private:
  const char* base_family() const { return exponent_ > 0 ? "gamma" : "inv_gamma"; }
  double root() const { return 1 / exponent_; }
  double to_gamma(double x) const { return rate_ * std::pow(x, exponent_); }
  double from_gamma(double g) const { return std::pow(g / rate_, root()); }
  double log_tail(double x, bool lower_of_gamma) const {
    return (lower_of_gamma ? math::log_gamma_p : math::log_gamma_q)(shape_, to_gamma(x));
  }

  /// log Γ(from + root) - log Γ(from)
  double log_gamma_ratio(double from) const { return math::log_rising(from, root()); }

  double shape_;
  double rate_;
  double exponent_;
};

}  // namespace

LawPointer gamma_law(double shape, double rate, double exponent) {
  return std::make_shared<Gamma>(shape, rate, exponent);
}

// x^(shape k - 1) exp(-rate x^k): events add to the shape, and exposure or squared residuals to the rate.
LawPointer match_gamma(const Kernel& kernel) {
  if (kernel.rate <= 0 || kernel.lower < 0 || kernel.log_complement != 0 || kernel.precision != 0)
    return nullptr;
  const double shape = (kernel.log + 1) / kernel.exponent;
  return shape >= smallest_shape ? gamma_law(shape, kernel.rate, kernel.exponent) : nullptr;
}

}  // namespace bmi::exact
