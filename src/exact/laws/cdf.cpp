#include "exact/laws/cdf.hpp"

#include <cmath>

namespace bmi::exact {
namespace {

class LawCdf final : public Cdf {
 public:
  LawCdf(LawPointer law, double offset, double factor)
      : Cdf({.is_exact = true,
             .is_whole = law->is_discrete() && std::abs(factor) == 1 && offset == std::round(offset)}),
        law_(std::move(law)),
        offset_(offset),
        factor_(factor) {}

  double at(double x) const override {
    double own = (x - offset_) / factor_;
    if (law_->is_discrete()) own = factor_ > 0 ? std::floor(own) + 0.5 : std::ceil(own) - 0.5;
    const auto [first, last] = law_->support();
    return std::exp(law_->log_mass(factor_ > 0 ? Interval{first, own} : Interval{own, last}));
  }

  double quantile(double below) const override {
    return offset_ + factor_ * (factor_ > 0 ? law_->quantile(below) : law_->upper_quantile(below));
  }

 private:
  LawPointer law_;
  double offset_;
  double factor_;
};

}  // namespace

std::shared_ptr<const Cdf> cdf_of(LawPointer law, double offset, double factor) {
  return std::make_shared<const LawCdf>(std::move(law), offset, factor);
}

}  // namespace bmi::exact
