#include "base/format.hpp"
#include "dist/conditions.hpp"
#include "dist/multivariate/matrix.hpp"

namespace bmi::dist {
namespace {

constexpr double largest_size = 10'000;

/// Correlation matrices, with density ∝ det(x)^(eta - 1) over the elements above the diagonal
/// (Lewandowski, Kurowicka and Joe 2009).
struct Lkj : LawWithoutCdf {
  using LawWithoutCdf::LawWithoutCdf;
  Expr eta = args["eta"];

  std::size_t size() const { return static_cast<std::size_t>(largest(args["size"])); }

  std::string misfit() const override {
    const Expr given = args["size"];
    const Expr is_valid = logical_and(is_whole(given), logical_and(given >= 1, given <= largest_size));
    if (given->size == 1 && is_always(is_valid)) return {};
    return format("the size of lkj must be one constant whole number, from 1 to {}", largest_size);
  }

  Shape event_shape() const override { return {size(), size()}; }
  Support support() const override { return outcomes(Support::Kind::correlation, -1, 1); }

  /// The normalising constant is the product, over j below the size, of B(1/2, eta + (j - 1) / 2)^j.
  Expr log_density(Expr x) const override {
    const auto [each_eta, j] = aligned_with_vector(eta, sequence(args.graph, 1, size() - 1));
    return 2 * (eta - 1) * Factor{cholesky(x)}.log_determinant() -
           sum_last(j * lbeta(0.5, each_eta + 0.5 * (j - 1)));
  }

  /// The correlations of a Wishart draw.
  Expr draw(const Noise& noise) const override {
    const Expr factor = draw_wishart_factor(noise, 2 * eta + static_cast<double>(size() - 1), size());
    const Expr unit = factor / repeat_after(sqrt(sum_last(square(factor))), {size()});
    return select(for_batch(identity(args.graph, size()), unit->shape), 1, matmul(unit, unit, false, true));
  }
};

}  // namespace

std::vector<Family> lkj_families() {
  return {{.name = "lkj",
           .parameters = {{"size", Domain::size}, {"eta", Domain::positive}},
           .law = make<Lkj>,
           .event_rank = 2}};
}

}  // namespace bmi::dist
