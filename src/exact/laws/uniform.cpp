#include <cmath>

#include "exact/laws/families.hpp"

namespace bmi::exact {
namespace {

class Uniform : public Law {
 public:
  Uniform(double lower, double upper) : lower_(lower), upper_(upper) {}

  std::string family() const override { return "uniform"; }
  std::string name() const override { return call_of(family(), {lower_, upper_}); }
  Interval support() const override { return {lower_, upper_}; }
  double mean() const override { return lower_ + width() / 2; }
  double sd() const override { return width() / std::sqrt(12.0); }
  double mode() const override { return math::not_a_number; }

  double log_density(double) const override { return -std::log(width()); }
  double log_below(double x) const override { return std::log((x - lower_) / width()); }
  double log_above(double x) const override { return std::log((upper_ - x) / width()); }
  double quantile(double below) const override { return lower_ + below * width(); }
  double upper_quantile(double above) const override { return upper_ - above * width(); }
  Interval shortest_interval(double mass) const override { return equal_tails(mass); }

 private:
  double width() const { return upper_ - lower_; }

  double lower_;
  double upper_;
};

}  // namespace

// A constant between bounds: outcomes of uniform(x - w, x + w) only move the bounds in.
LawPointer match_uniform(const Kernel& kernel) {
  if (kernel.has_logs() || kernel.rate != 0 || kernel.precision != 0) return nullptr;
  return std::make_shared<Uniform>(kernel.lower, kernel.upper);
}

}  // namespace bmi::exact
