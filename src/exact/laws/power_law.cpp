#include <cmath>

#include "base/format.hpp"
#include "exact/laws/families.hpp"
#include "math/special.hpp"

namespace bmi::exact {
namespace {

/// The mass beyond x, away from the edge, is (x / edge)^index. A negative index gives a Pareto above the
/// edge, and a positive one its mirror image between 0 and the edge.
class PowerLaw : public Law {
 public:
  PowerLaw(double edge, double index) : edge_(edge), index_(index) {}

  std::string family() const override { return is_pareto() ? "pareto" : "a multiple of beta"; }
  std::string name() const override {
    return is_pareto() ? call_of("pareto", {edge_, -index_})
                       : format("{:.6g} * {}", edge_, call_of("beta", {index_, 1}));
  }
  Interval support() const override {
    return is_pareto() ? Interval{edge_, math::infinity} : Interval{0, edge_};
  }

  double mean() const override { return has_moment(1) ? edge_ * index_ / (index_ + 1) : math::not_a_number; }
  double sd() const override {
    return has_moment(2) ? mean() / std::sqrt(index_ * (index_ + 2)) : math::not_a_number;
  }
  double mode() const override { return is_pareto() || index_ > 1 ? edge_ : 0; }

  double log_density(double x) const override { return log_beyond(x) + std::log(std::abs(index_) / x); }
  double log_below(double x) const override {
    return is_pareto() ? math::log1mexp(log_beyond(x)) : log_beyond(x);
  }
  double log_above(double x) const override {
    return is_pareto() ? log_beyond(x) : math::log1mexp(log_beyond(x));
  }
  double quantile(double below) const override {
    return with_beyond(is_pareto() ? std::log1p(-below) : std::log(below));
  }
  double upper_quantile(double above) const override {
    return with_beyond(is_pareto() ? std::log(above) : std::log1p(-above));
  }

  LawPointer size_biased() const override {
    return has_moment(1) ? std::make_shared<PowerLaw>(edge_, index_ + 1) : nullptr;
  }

 private:
  bool is_pareto() const { return index_ < 0; }
  bool has_moment(double order) const { return !is_pareto() || -index_ > order; }
  double log_beyond(double x) const { return index_ * math::log_ratio(x, edge_); }
  double with_beyond(double log_mass) const { return edge_ * std::exp(log_mass / index_); }

  double edge_;
  double index_;
};

}  // namespace

// x^(index - 1) between bounds: each outcome of uniform(0, x) takes 1 from the index, and may raise the edge.
LawPointer match_power_law(const Kernel& kernel) {
  const double index = kernel.log + 1;
  if (kernel.lower < 0 || kernel.rate != 0 || kernel.log_complement != 0 || kernel.precision != 0)
    return nullptr;
  if (std::abs(index) < smallest_shape) return nullptr;
  return std::make_shared<PowerLaw>(index < 0 ? kernel.lower : kernel.upper, index);
}

}  // namespace bmi::exact
