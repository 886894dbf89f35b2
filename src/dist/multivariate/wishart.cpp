#include "dist/multivariate/wishart_kind.hpp"

namespace bmi::dist {
namespace {

/// Its mean is df × scale.
struct Wishart : WishartKind {
  using WishartKind::WishartKind;

  Expr log_density(Expr x) const override {
    const Factor outcome{cholesky(x)};
    return (df - static_cast<double>(size + 1)) * outcome.log_determinant() -
           0.5 * scale.trace_of_ratio(outcome) -
           (df * scale.log_determinant() + log_wishart_constant(df, size));
  }

  Expr draw(const Noise& noise) const override {
    const Expr standard = draw_wishart_factor(noise, df, size);
    const Expr root = matmul(for_batch(scale.matrix, standard->shape), standard);
    return matmul(root, root, false, true);
  }
};

}  // namespace

std::vector<Family> wishart_families() {
  return {{.name = "wishart",
           .parameters = {{"df", Domain::positive}, {"scale", Domain::positive_definite}},
           .law = make<Wishart>,
           .event_rank = 2}};
}

}  // namespace bmi::dist
