#pragma once

#include "dist/batch.hpp"
#include "dist/law.hpp"

namespace bmi::dist {

/// A lower triangular matrix L, shared by a batch or one for each member, acting on each member's vector.
/// A shared one acts on them all at once, as the columns of one matrix.
struct Factor {
  Expr matrix;

  Expr times(Expr vectors, bool transposed = false) const;  ///< Lv or Lᵀv
  Expr solve(Expr vectors, bool transposed = false) const;  ///< L⁻¹v or L⁻ᵀv
  Expr log_determinant() const;

  /// The trace of (LLᵀ)⁻¹MMᵀ, where M is the other factor.
  Expr trace_of_ratio(const Factor& other) const;

  /// L⁻¹ d(LLᵀ) L⁻ᵀ
  Expr relative_change(const Differential& d) const;
};

/// a - b and a + b, where either may be shared.
Expr difference(Expr a, Expr b);
Expr shifted(Expr a, Expr b);

Expr identity(Graph& graph, std::size_t size);

/// The log of the normalising constant of a Wishart whose scale is the identity: 2^(df size / 2) Γ_size(df /
/// 2).
Expr log_wishart_constant(Expr df, std::size_t size);

/// That a Wishart has enough degrees of freedom for its size.
Requirement enough_df(const Law& law, Expr df, std::size_t size);

/// The Cholesky factor of a draw from a Wishart whose scale is the identity (Bartlett's decomposition).
Expr draw_wishart_factor(const Noise& noise, Expr df, std::size_t size);

}  // namespace bmi::dist
