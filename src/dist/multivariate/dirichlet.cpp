#include "dist/batch.hpp"
#include "dist/law.hpp"

namespace bmi::dist {
namespace {

struct Dirichlet : LawWithoutCdf {
  using LawWithoutCdf::LawWithoutCdf;
  Expr alpha = args["alpha"];

  Support support() const override { return outcomes(Support::Kind::simplex, 0, 1); }
  Requirements outcome_requirements(Expr x) const override { return in_support_off_zero(x, alpha); }

  Expr log_density(Expr x) const override {
    const auto [power, share] = aligned(alpha - 1, x);
    return sum_last(xlogy(power, share)) + (lgamma(sum_last(alpha)) - sum_last(lgamma(alpha)));
  }

  Expr draw(const Noise& noise) const override {
    return softmax_last(noise.for_elements(event_shape()).log_gamma(alpha));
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
