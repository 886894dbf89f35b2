#include "dist/multivariate/wishart_kind.hpp"

namespace bmi::dist {
namespace {

/// The inverse of a Wishart matrix whose scale is the inverse of `scale`.
struct InvWishart : WishartKind {
  using WishartKind::WishartKind;

  Expr log_density(Expr x) const override {
    const Factor outcome{cholesky(x)};
    return -(df + static_cast<double>(size + 1)) * outcome.log_determinant() -
           0.5 * outcome.trace_of_ratio(scale) +
           (df * scale.log_determinant() - log_wishart_constant(df, size));
  }

  Expr draw(const Noise& noise) const override {
    const Expr standard = draw_wishart_factor(noise, df, size);
    const Expr root = solve_lower(standard, for_batch(transpose(scale.matrix), standard->shape));
    return matmul(root, root, true);
  }
};

}  // namespace

std::vector<Family> inv_wishart_families() {
  return {{.name = "inv_wishart",
           .parameters = {{"df", Domain::positive}, {"scale", Domain::positive_definite}},
           .law = make<InvWishart>,
           .event_rank = 2}};
}

}  // namespace bmi::dist
