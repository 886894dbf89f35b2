#include "dist/multivariate/matrix.hpp"

namespace bmi::dist {
namespace {

/// Its covariance is scale × df / (df - 2).
struct MvStudentT : LawWithoutCdf {
  using LawWithoutCdf::LawWithoutCdf;
  Expr df = args["df"];
  Expr location = args["location"];
  Factor factor{cholesky(args["scale"])};

  Support support() const override { return outcomes(Support::Kind::real_vector); }

  Expr log_density(Expr x) const override {
    const double half_size = 0.5 * static_cast<double>(x->shape.back());
    const Expr distance = sum_last(square(factor.solve(difference(x, location))));
    const Expr log_peak = log_rising(0.5 * df, half_size) - half_size * (log(df) + log_pi);
    return -(0.5 * df + half_size) * log1p(over(distance, df)) + (log_peak - factor.log_determinant());
  }

  Expr draw(const Noise& noise) const override {
    const Shape event = event_shape();
    const Expr stretch = for_elements(exp(0.5 * (log(df) - noise.log_chi_square(df))), event);
    return shifted(location, stretch * factor.times(noise.for_elements(event).normal()));
  }

  std::optional<LocationScale> location_scale() const override {
    return LocationScale{location, factor.matrix};
  }

  Squares information(const Differential& d) const override {
    if (d.moves(df)) return {};
    const std::size_t size = event_shape()[0];
    const auto k = static_cast<double>(size);
    const Expr log_weight = -log1p(2 / (df + k));
    const Expr change = factor.relative_change(d);
    // The square of the trace is taken off by shrinking the change along the identity.
    const Expr shrinkage = (1 - sqrt(df / (df + k))) / k * sum_last(diagonal(change));
    const auto [amount, unit] = aligned(for_elements(shrinkage, {size, size}), identity(args.graph, size));
    return {{for_elements(log_weight, {size}), factor.solve(d(location)), 1},
            {for_elements(log_weight - ln2, {size, size}), difference(change, amount * unit), 2}};
  }
};

}  // namespace

std::vector<Family> mv_student_t_families() {
  return {{.name = "mv_student_t",
           .parameters = {{"df", Domain::positive},
                          {"location", Domain::real_vector},
                          {"scale", Domain::positive_definite}},
           .law = make<MvStudentT>,
           .event_rank = 1}};
}

}  // namespace bmi::dist
