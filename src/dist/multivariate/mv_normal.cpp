#include "dist/multivariate/matrix.hpp"

namespace bmi::dist {
namespace {

struct MvNormal : LawWithoutCdf {
  Expr mean = args["mean"];
  Factor factor;
  bool of_precision;  ///< Whether `factor` is that of the precision, and not of the covariance.

  MvNormal(const Arguments& arguments, Expr lower, bool inverse)
      : LawWithoutCdf(arguments), factor{lower}, of_precision(inverse) {}

  Support support() const override { return outcomes(Support::Kind::real_vector); }

  Expr log_density(Expr x) const override {
    const Expr deviation = difference(x, mean);
    const Expr z = of_precision ? factor.times(deviation, true) : factor.solve(deviation);
    const Expr log_volume = of_precision ? -factor.log_determinant() : factor.log_determinant();
    return -0.5 * sum_last(square(z)) -
           (log_volume + 0.5 * log_two_pi * static_cast<double>(x->shape.back()));
  }

  Expr draw(const Noise& noise) const override {
    const Expr z = noise.for_elements(event_shape()).normal();
    return shifted(mean, of_precision ? factor.solve(z, true) : factor.times(z));
  }

  std::optional<LocationScale> location_scale() const override {
    const Expr lower = factor.matrix;
    if (!of_precision) return LocationScale{mean, lower};
    const Expr inverse =
        solve_lower(lower, for_batch(identity(args.graph, lower->shape.back()), lower->shape));
    return LocationScale{mean, cholesky(matmul(inverse, inverse, true))};
  }

  Squares information(const Differential& d) const override {
    const Expr z = of_precision ? factor.times(d(mean), true) : factor.solve(d(mean));
    return {{0, z, 1}, {-ln2, factor.relative_change(d), 2}};
  }
};

std::unique_ptr<Law> by_covariance(const Arguments& args) {
  return std::make_unique<MvNormal>(args, cholesky(args["cov"]), false);
}

std::unique_ptr<Law> by_precision(const Arguments& args) {
  return std::make_unique<MvNormal>(args, cholesky(args["precision"]), true);
}

std::unique_ptr<Law> by_cholesky(const Arguments& args) {
  return std::make_unique<MvNormal>(args, args["cholesky"], false);
}

}  // namespace

std::vector<Family> mv_normal_families() {
  const auto with = [](Parameter matrix, auto law) {
    return Family{.name = "mv_normal",
                  .parameters = {{"mean", Domain::real_vector}, matrix},
                  .law = law,
                  .event_rank = 1};
  };
  return {with({"cov", Domain::positive_definite}, by_covariance),
          with({"precision", Domain::positive_definite, true}, by_precision),
          with({"cholesky", Domain::cholesky_factor, true}, by_cholesky)};
}

}  // namespace bmi::dist
