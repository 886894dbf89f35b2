#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "exact/laws/families.hpp"
#include "exact/laws/moments.hpp"
#include "math/special.hpp"

namespace bmi::exact {
namespace {

/// Bounds on a prior stay as bounds on its conjugate posterior.
class Truncated : public Law {
 public:
  Truncated(LawPointer whole, Interval bounds)
      : whole_(std::move(whole)),
        bounds_(bounds),
        log_kept_(whole_->log_mass(bounds)),
        log_cut_below_(whole_->log_mass({-math::infinity, bounds.lower})),
        log_cut_above_(whole_->log_mass({bounds.upper, math::infinity})) {
    const Moments moments = find_moments();
    mean_ = moments.mean;
    sd_ = moments.sd;
  }

  std::string family() const override { return "truncated " + whole_->family(); }
  std::string name() const override {
    const Interval all = whole_->support();
    return format("truncated({}{}{})", whole_->name(),
                  bounds_.lower > all.lower ? format(", lower = {:.6g}", bounds_.lower) : "",
                  bounds_.upper < all.upper ? format(", upper = {:.6g}", bounds_.upper) : "");
  }
  Interval support() const override { return bounds_; }

  double mean() const override { return mean_; }
  double sd() const override { return sd_; }
  double mode() const override {
    if (const double peak = whole_->mode(); !std::isnan(peak)) return inside(peak);
    return log_density(bounds_.upper) > log_density(bounds_.lower) || bounds_.upper == whole_->support().upper
               ? bounds_.upper
               : bounds_.lower;
  }

  double log_density(double x) const override { return whole_->log_density(x) - log_kept_; }
  double log_below(double x) const override { return whole_->log_mass({bounds_.lower, x}) - log_kept_; }
  double log_above(double x) const override { return whole_->log_mass({x, bounds_.upper}) - log_kept_; }
  double quantile(double below) const override { return splitting(std::log(below), std::log1p(-below)); }
  double upper_quantile(double above) const override {
    return splitting(std::log1p(-above), std::log(above));
  }

  double draw(Rng& rng) const override {
    if (log_kept_ < std::log(0.05)) return Law::draw(rng);
    while (true) {
      if (const double x = whole_->draw(rng); x == inside(x)) return x;
    }
  }

 private:
  double inside(double x) const { return std::clamp(x, bounds_.lower, bounds_.upper); }

  /// The point with these log masses on either side, found in the nearer tail of the whole.
  double splitting(double log_before, double log_after) const {
    const double below = math::log_add_exp(log_cut_below_, log_before + log_kept_);
    const double above = math::log_add_exp(log_cut_above_, log_after + log_kept_);
    const bool from_above = above < below;
    const double tail = std::min(below, above);
    if (tail < -600)
      return inside(whole_->invert(tail, from_above, from_above ? bounds_.lower : bounds_.upper));
    return inside(from_above ? whole_->upper_quantile(std::exp(tail)) : whole_->quantile(std::exp(tail)));
  }

  /// Each moment is the whole one, times the mass that a size-biased law has between the bounds. That cancels
  /// when the bounds are close or far out in a tail, and then quadrature serves.
  Moments find_moments() const {
    const bool cuts_little = std::max(log_cut_below_, log_cut_above_) < -200;
    if (cuts_little && !std::isnan(whole_->sd())) return {whole_->mean(), whole_->sd(), true};

    const bool keeps_tail = bounds_.upper == math::infinity;
    if (keeps_tail && std::isnan(whole_->mean())) return {math::not_a_number, math::not_a_number, true};
    if (const LawPointer once = whole_->size_biased()) {
      const double log_kept_once = once->log_mass(bounds_);
      const double mean = whole_->mean() * std::exp(log_kept_once - log_kept_);
      if (const LawPointer twice = once->size_biased()) {
        const double excess = once->mean() * std::exp(twice->log_mass(bounds_) - log_kept_once) / mean - 1;
        if (excess > 1e-4 * (1 - log_kept_)) return {mean, mean * std::sqrt(excess), true};
      } else if (keeps_tail) {
        return {mean, math::not_a_number, true};
      }
    }
    return finite_moments(*this);
  }

  LawPointer whole_;
  Interval bounds_;
  double log_kept_;
  double log_cut_below_;
  double log_cut_above_;
  double mean_ = math::not_a_number;
  double sd_ = math::not_a_number;
};

}  // namespace

LawPointer truncated(LawPointer law, Interval bounds) {
  const Interval all = law->support();
  if (bounds.lower <= all.lower && bounds.upper >= all.upper) return law;
  return std::make_shared<Truncated>(
      std::move(law), Interval{std::max(bounds.lower, all.lower), std::min(bounds.upper, all.upper)});
}

}  // namespace bmi::exact
