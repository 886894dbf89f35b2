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
