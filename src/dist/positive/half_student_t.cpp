#include "dist/real/standard_t.hpp"

namespace bmi::dist {
namespace {

struct HalfStudentT : Law {
  using Law::Law;
  StandardT t{args["df"]};
  Expr scale = args["scale"];

  Support support() const override { return reals(0); }
  Expr log_density(Expr x) const override {
    return t.log_kernel(over(x, scale)) + (t.log_peak() - log(scale) + ln2);
  }
  Expr log_cdf(Expr x) const override { return t.log_within(over(x, scale)); }
  Expr log_ccdf(Expr x) const override { return t.log_beyond(over(x, scale)); }
  Expr quantile(Expr p) const override { return scale * t.distance(p, 1 - p); }
  Expr draw(const Noise& noise) const override { return scale * abs(t.draw(noise)); }

  Squares information(const Differential& d) const override { return t.information(d, scale); }
};

}  // namespace

std::vector<Family> half_student_t_families() {
  return {{"half_student_t", {{"df", Domain::positive}, {"scale", Domain::positive}}, make<HalfStudentT>}};
}

}  // namespace bmi::dist
