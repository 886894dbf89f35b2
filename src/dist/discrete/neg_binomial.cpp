#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// A Poisson whose rate is drawn from a gamma. Its variance is mean + mean² / dispersion.
struct NegBinomial : Law {
  using Law::Law;
  Expr mean = args["mean"];
  Expr dispersion = args["dispersion"];
  Expr log_odds = log(mean) - log(dispersion);

  Support support() const override { return integers(0); }

  Expr log_density(Expr x) const override {
    const Expr kernel = is_huge(x) ? -chain(x, softplus(-log_odds)) - dispersion * softplus(log_odds)
                                   : chain(x, log_odds) - (x + dispersion) * softplus(log_odds);
    return kernel + log_multisets(dispersion, x);
  }

  Expr log_cdf(Expr x) const override {
    return log_beta_cdf(dispersion, x + 1, inv_logit(-log_odds), inv_logit(log_odds));
  }

  Expr log_ccdf(Expr x) const override {
    return log_beta_cdf(x + 1, dispersion, inv_logit(log_odds), inv_logit(-log_odds));
  }

  Expr draw(const Noise& noise) const override {
    return noise.poisson(exp(noise.log_gamma(dispersion) + log_odds));
  }

  /// That in the dispersion is a sum with no end.
  Squares information(const Differential& d) const override {
    if (d.moves(dispersion)) return {};
    return {{log(mean) - softplus(log_odds), d(log(mean))}};
  }
};

}  // namespace

std::vector<Family> neg_binomial_families() {
  return {{"neg_binomial",
           {{"mean", Domain::non_negative, true}, {"dispersion", Domain::positive, true}},
           make<NegBinomial>}};
}

}  // namespace bmi::dist
