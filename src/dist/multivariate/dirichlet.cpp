#include "dist/batch.hpp"
#include "dist/huge_shape.hpp"

namespace bmi::dist {
namespace {

struct Dirichlet : LawWithoutCdf {
  using LawWithoutCdf::LawWithoutCdf;
  Expr alpha = args["alpha"];

  Support support() const override { return outcomes(Support::Kind::simplex, 0, 1); }
  Requirements outcome_requirements(Expr x) const override { return in_support_off_zero(x, alpha); }

  Expr log_density(Expr x) const override {
    if (needs_saddle(args, alpha, x)) {
      const auto [shapes, shares] = aligned(alpha, x);
      const Expr total = sum_last(shapes);
      const Expr means = for_elements(total, event_shape()) * shares;
      const Expr saddle = sum_last(log_poisson_saddle(shapes, means) + (log(shapes) - log(shares))) +
                          (log_factorial_excess(total) - log(total));
      return select(total > 0, saddle, -infinity);  // The shapes can underflow while their logs do not.
    }
    const auto [power, share] = aligned(alpha - 1, x);
    return sum_last(xlogy(power, share)) + (lgamma(sum_last(alpha)) - sum_last(lgamma(alpha)));
  }

  Expr draw(const Noise& noise) const override {
    return softmax_last(noise.for_elements(event_shape()).log_gamma(alpha));
  }

  /// The matrix is diagonal less a constant, and so has a square root of the same form.
  Squares information(const Differential& d) const override {
    const auto each = [&](Expr x) { return for_elements(x, event_shape()); };
    const Expr own = polygamma(1, alpha);
    const Expr shared = polygamma(1, sum_last(alpha));
    const Expr root = shared / (1 + sqrt(1 - shared * sum_last(1 / own)));
    return {{log(own), d(alpha) - each(root * sum_last(d(alpha))) / own, 1}};
  }
};

}  // namespace

std::vector<Family> dirichlet_families() {
  return {{.name = "dirichlet",
           .parameters = {{"alpha", Domain::positive_vector}},
           .law = make<Dirichlet>,
           .event_rank = 1}};
}

}  // namespace bmi::dist
