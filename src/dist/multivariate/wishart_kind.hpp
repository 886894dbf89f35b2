#pragma once

#include "dist/multivariate/matrix.hpp"

namespace bmi::dist {

/// What the Wishart and its inverse share.
struct WishartKind : LawWithoutCdf {
  using LawWithoutCdf::LawWithoutCdf;
  Expr df = args["df"];
  Factor scale{cholesky(args["scale"])};
  std::size_t size = scale.matrix->shape.back();

  Support support() const override { return outcomes(Support::Kind::positive_definite); }
  Requirements requirements() const override { return {enough_df(*this, df, size)}; }

  Squares information(const Differential& d) const override {
    if (d.moves(df)) return {};
    return {{for_elements(log(0.5 * df), event_shape()), scale.relative_change(d), 2}};
  }
};

}  // namespace bmi::dist
