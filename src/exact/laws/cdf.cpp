#include "exact/laws/cdf.hpp"

#include <cmath>

namespace bmi::exact {
namespace {

class MovedCdf final : public Cdf {
 public:
  MovedCdf(LawPointer law, double offset, double factor)
      : Cdf({.is_exact = true,
             .is_whole = law->is_discrete() && std::abs(factor) == 1 && offset == std::round(offset)}),
        law_(std::move(law)),
        offset_(offset),
        factor_(factor) {}

  double at(double x) const override {
    const double own = (x - offset_) / factor_;
    if (factor_ > 0) return law_->at(own);
    return std::exp(
        law_->log_mass({law_->is_discrete() ? std::ceil(own) - 0.5 : own, law_->support().upper}));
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
  if (offset == 0 && factor == 1) return law;
  return std::make_shared<const MovedCdf>(std::move(law), offset, factor);
}

}  // namespace bmi::exact
