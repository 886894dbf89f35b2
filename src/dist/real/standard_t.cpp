#include "dist/real/standard_t.hpp"

namespace bmi::dist {

// T² / (df + T²) has the distribution beta(1/2, df/2).

Expr StandardT::log_kernel(Expr z) const { return -0.5 * (df + 1) * log1p_square(z, df); }
Expr StandardT::log_peak() const { return log_rising(0.5 * df, 0.5) - 0.5 * (log(df) + log_pi); }

Expr StandardT::log_within(Expr z) const {
  return log_beta_cdf(0.5, 0.5 * df, 1 / (1 + df / square(z)), df / (df + square(z)));
}

Expr StandardT::log_beyond(Expr z) const {
  return log_beta_cdf(0.5 * df, 0.5, df / (df + square(z)), 1 / (1 + df / square(z)));
}

Expr StandardT::distance(Expr within, Expr beyond) const {
  const Expr rest = beta_quantile(0.5 * df, 0.5, beyond);
  // `within` has the better digits only if they have not been rounded away more than those of `rest`.
  const Expr share = select(1 - rest < beyond, beta_quantile(0.5, 0.5 * df, within), 1 - rest);
  return sqrt(df * share / rest);
}

/// Lange, Little and Taylor (1989). The formula for the df cancels as it grows, and its series takes over.
Squares StandardT::information(const Differential& d, Expr scale) const {
  const Expr r = 1 / df;
  const Expr series =
      square(square(r)) * (3.5 + r * (-13 + r * (39.5 + r * (-119 + r * (363.5 - 1101 * r)))));
  const Expr product = df * (df + 1) * (df + 3);
  const Expr formula = -0.25 * polygamma_difference(1, 0.5 * df, 0.5) - 0.5 * (df + 5) / product;
  return {{log(2 * df / (df + 3)), d(log(scale)) - d(df) / (df * (df + 1))},
          {log(select(df > 200, series, formula) - 2 / (product * (df + 1))), d(df)}};
}

Expr StandardT::draw(const Noise& noise) const {
  const Expr z = noise.normal();
  return z * exp(0.5 * (log(df) - noise.log_chi_square(df)));
}

}  // namespace bmi::dist
