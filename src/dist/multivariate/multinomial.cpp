#include "base/diagnostic.hpp"
#include "dist/batch.hpp"
#include "dist/law.hpp"

namespace bmi::dist {
namespace {

/// The counts in each category, given their total.
struct Multinomial : LawWithoutCdf {
  using LawWithoutCdf::LawWithoutCdf;
  Expr p = args["p"];

  Support support() const override { return outcomes(Support::Kind::counts, 0); }

  Expr log_density(Expr x) const override {
    const Expr total = sum_last(x);
    if (is_huge(total)) {
      const auto [each_total, share] = aligned_with_vector(total, p);
      return sum_last(log_poisson_saddle(for_batch(x, share->shape), each_total * share)) +
             log_factorial_excess(total);
    }
    const auto [count, log_p] = aligned(x, log(p));
    return sum_last(chain(count, log_p)) + (lgamma(total + 1) - sum_last(lgamma(x + 1)));
  }

  /// Each category takes a binomial share of what those after it have left.
  Expr draw(const Noise& noise) const override {
    ensure(static_cast<bool>(noise.totals), "a multinomial is drawn with given totals");
    const std::size_t size = p->shape.back();
    const Noise cells = noise.for_elements({size});
    const Values shares = cells.values(select(p > 0, min(1, p / cumsum_last(p)), 0));
    const Values totals = noise.values(noise.totals);
    std::vector<double> counts(shares->size());
    for (std::size_t member = 0; member < totals->size(); ++member) {
      double left = (*totals)[member];
      for (std::size_t cell = (member + 1) * size; cell-- > member * size;) {
        counts[cell] = draw_binomial(noise.rng, left, (*shares)[cell]);
        left -= counts[cell];
      }
    }
    return cells.array(std::move(counts));
  }

  Squares information(const Differential& d) const override {
    const auto [log_total, log_p] = aligned_with_vector(log(d.totals), log(p));
    return {{log_total + log_p, d(log(p)), 1}};
  }
};

}  // namespace

std::vector<Family> multinomial_families() {
  return {{.name = "multinomial",
           .parameters = {{"p", Domain::simplex}},
           .law = make<Multinomial>,
           .event_rank = 1}};
}

}  // namespace bmi::dist
