#include "dist/batch.hpp"
#include "dist/discrete/finite_law.hpp"

namespace bmi::dist {
namespace {

/// A binomial whose probability is drawn from beta(a, b).
struct BetaBinomial : FiniteLaw {
  using FiniteLaw::FiniteLaw;
  Expr n = args["n"];
  Expr a = args["a"];
  Expr b = args["b"];

  Support support() const override { return integers(0, n); }

  Expr log_density(Expr x) const override {
    return log_multisets(a, x) + log_multisets(b, n - x) - log_multisets(a + b, n);
  }

  /// Each mass is the last times a ratio, which is far less work. Rounding would build up along a long run.
  Expr log_masses(Expr candidates) const override {
    constexpr std::size_t longest_run = 200;
    if (candidates->size > longest_run) return FiniteLaw::log_masses(candidates);
    const auto each = [&](Expr x) { return for_elements(x, candidates->shape); };
    const Expr k = for_batch(candidates, joined(batch_shape(), candidates->shape));
    const Expr before = max(k - 1, 0);
    const Expr left = max(each(n) - k, 0);
    const Expr log_ratio = log(each(a) + before) - log(each(b) + left) + log((left + 1) / (before + 1));
    const Expr steps = select(k > 0, log_ratio, each(log_rising(b, n) - log_rising(a + b, n)));
    return select(k <= each(n), cumsum_last(steps), -infinity);
  }

  Expr draw(const Noise& noise) const override { return noise.binomial(n, noise.beta(a, b)); }
};

}  // namespace

std::vector<Family> beta_binomial_families() {
  return {{"beta_binomial",
           {{"n", Domain::count}, {"a", Domain::positive}, {"b", Domain::positive}},
           make<BetaBinomial>}};
}

}  // namespace bmi::dist
