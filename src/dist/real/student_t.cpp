#include "dist/real/standard_t.hpp"

namespace bmi::dist {
namespace {

/// This close to the centre the cdf is linear, and the formula in z² would lose its slope.
constexpr double central = 1e-8;

struct StudentT : LocationScaleLaw {
  using LocationScaleLaw::LocationScaleLaw;
  StandardT t{args["df"]};

  Expr log_density(Expr x) const override {
    return t.log_kernel(standardise(x)) + (t.log_peak() - log(scale));
  }
  Expr log_cdf(Expr x) const override { return standard_log_cdf(standardise(x)); }
  Expr log_ccdf(Expr x) const override { return standard_log_cdf(-standardise(x)); }

  Expr quantile(Expr p) const override {
    const Expr offset = p - 0.5;
    const Expr outer = sign(offset) * t.distance(2 * abs(offset), 2 * min(p, 1 - p));
    return location + scale * select(abs(offset) < central, offset * exp(-t.log_peak()), outer);
  }

  Expr draw(const Noise& noise) const override { return location + scale * t.draw(noise); }

  Expr standard_log_cdf(Expr z) const {
    const Expr tail = t.log_beyond(z) - ln2;
    return select(abs(z) < central, log(0.5 + z * exp(t.log_peak())), select(z < 0, tail, log1mexp(tail)));
  }

  Squares information(const Differential& d) const override {
    Squares all = t.information(d, scale);
    all.push_back({log((t.df + 1) / (t.df + 3)) - 2 * log(scale), d(location)});
    return all;
  }
};

}  // namespace

std::vector<Family> student_t_families() {
  return {
      {"student_t", {{"df", Domain::positive}, {"location"}, {"scale", Domain::positive}}, make<StudentT>}};
}

}  // namespace bmi::dist
