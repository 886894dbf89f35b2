#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// 1 / x, which is flat in log x.
struct LogFlat : LawWithoutCdf {
  using LawWithoutCdf::LawWithoutCdf;

  bool is_normalised() const override { return false; }
  Support support() const override { return reals(0); }
  Requirements outcome_requirements(Expr x) const override { return in_support_off_zero(x); }
  Expr log_density(Expr x) const override { return -log(x); }
};

}  // namespace

std::vector<Family> log_flat_families() { return {{"log_flat", {}, make<LogFlat>}}; }

}  // namespace bmi::dist
