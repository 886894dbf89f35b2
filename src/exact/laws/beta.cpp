#include <cmath>

#include "dist/noise.hpp"
#include "exact/laws/families.hpp"
#include "exact/laws/saddle.hpp"

namespace bmi::exact {
namespace {

class Beta : public Law {
 public:
  Beta(double a, double b) : a_(a), b_(b) {}

  std::string family() const override { return "beta"; }
  std::string name() const override { return call_of(family(), {a_, b_}); }
  Interval support() const override { return {0, 1}; }
  double mean() const override { return a_ / (a_ + b_); }
  double sd() const override { return std::sqrt(a_ * b_ / (a_ + b_ + 1)) / (a_ + b_); }

  double mode() const override {
    if (a_ > 1 && b_ > 1) return (a_ - 1) / (a_ + b_ - 2);
    if (a_ == b_ || (a_ < 1 && b_ < 1)) return math::not_a_number;
    return a_ < b_ ? 0 : 1;
  }

  double log_density(double x) const override {
    const double total = a_ + b_;
    return log_gamma_term(a_, total * x) + log_gamma_term(b_, total * (1 - x)) -
           log_gamma_term(total, total) - std::log(x) - std::log1p(-x);
  }
  double log_below(double x) const override { return math::log_beta_inc(a_, b_, x); }
  double log_above(double x) const override {
    const double below = log_below(x);  // 1 - x would round a small x away.
    return x < 1e-3 && below < -1e-290 ? math::log1mexp(below) : math::log_beta_inc(b_, a_, 1 - x);
  }
  double quantile(double below) const override { return math::beta_quantile(a_, b_, below); }

  LawPointer size_biased() const override { return beta_law(a_ + 1, b_); }

  double draw(Rng& rng) const override {
    const double first = dist::draw_log_gamma(rng, a_);
    return math::inv_logit(first - dist::draw_log_gamma(rng, b_));
  }

 private:
  double a_;
  double b_;
};

}  // namespace

LawPointer beta_law(double a, double b) { return std::make_shared<Beta>(a, b); }

// x^(a - 1) (1 - x)^(b - 1) is beta(a, b): successes add to a, and failures to b.
LawPointer match_beta(const Kernel& kernel) {
  const bool suits = kernel.log_complement != 0 || (kernel.lower == 0 && kernel.upper == 1);
  if (!suits || kernel.rate != 0 || kernel.precision != 0) return nullptr;
  const double a = kernel.log + 1;
  const double b = kernel.log_complement + 1;
  return a >= smallest_shape && b >= smallest_shape ? beta_law(a, b) : nullptr;
}

}  // namespace bmi::exact
