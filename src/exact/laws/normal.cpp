#include <cmath>

#include "exact/laws/families.hpp"
#include "math/special.hpp"

namespace bmi::exact {
namespace {

class Normal : public Law {
 public:
  Normal(double mean, double sd) : mean_(mean), sd_(sd) {}

  std::string family() const override { return "normal"; }
  std::string name() const override { return call_of(family(), {mean_, sd_}); }
  Interval support() const override { return {-math::infinity, math::infinity}; }
  double mean() const override { return mean_; }
  double sd() const override { return sd_; }
  double mode() const override { return mean_; }

  double log_density(double x) const override {
    return -0.5 * z(x) * z(x) - std::log(sd_) - math::log_sqrt_two_pi;
  }
  double log_below(double x) const override { return math::log_inv_probit(z(x)); }
  double log_above(double x) const override { return math::log_inv_probit(-z(x)); }
  double quantile(double below) const override { return mean_ + sd_ * math::probit(below); }
  double upper_quantile(double above) const override { return mean_ - sd_ * math::probit(above); }
  double draw(Rng& rng) const override { return mean_ + sd_ * rng.normal(); }
  Interval shortest_interval(double mass) const override { return equal_tails(mass); }

 private:
  double z(double x) const { return (x - mean_) / sd_; }

  double mean_;
  double sd_;
};

}  // namespace

LawPointer normal_law(double mean, double sd) { return std::make_shared<Normal>(mean, sd); }

// exp(-rate x - precision (x - centre)² / 2) is normal(centre - rate / precision, 1 / √precision).
LawPointer match_normal(const Kernel& kernel) {
  if (kernel.precision <= 0 || kernel.has_logs() || kernel.exponent != 1) return nullptr;
  return normal_law(static_cast<double>(kernel.centre - kernel.rate / kernel.precision),
                    1 / std::sqrt(kernel.precision));
}

}  // namespace bmi::exact
