#include "dist/ignorance/tilted.hpp"

#include <algorithm>
#include <cmath>

#include "dist/batch.hpp"
#include "dist/conditions.hpp"
#include "dist/discrete/categorical.hpp"
#include "dist/discrete/finite_law.hpp"
#include "dist/ignorance/tilt.hpp"

namespace bmi::dist {
namespace {

/// A line that lies above linear z + quadratic z² between two ends: the chord if that is convex, and
/// otherwise a tangent. The curve less the line is quadratic (z - u) (z - v).
class Roof {
 public:
  Roof(double linear, double quadratic, double from, double to, double touch)
      : quadratic_(quadratic),
        u_(quadratic > 0 ? from : std::clamp(touch, from, to)),
        v_(quadratic > 0 ? to : u_),
        slope_(linear + quadratic * (u_ + v_)),
        top_(slope_ > 0 ? to : from),
        width_(to - from),
        drop_(std::expm1(-std::abs(slope_) * width_)) {}

  double log_mass() const {
    return slope_ * top_ - quadratic_ * u_ * v_ + std::log(slope_ == 0 ? width_ : -drop_ / std::abs(slope_));
  }
  double quantile_from_top(double p) const {
    return top_ + (slope_ == 0 ? p * width_ : std::log1p(p * drop_) / slope_);
  }
  double height_above_curve(double z) const { return -quadratic_ * (z - u_) * (z - v_); }

 private:
  double quadratic_;
  double u_;
  double v_;
  double slope_;
  double top_;
  double width_;
  double drop_;
};

/// By rejection under a roof on each side of the vertex. The tangents are one sd from it.
double draw_standard_tilted(Rng& rng, std::span<const double> arguments) {
  const double linear = arguments[0];
  const double quadratic = arguments[1];
  const double lower = arguments[2];
  const double upper = arguments[3];
  if (!(lower < upper)) return not_a_number;
  const double vertex = std::clamp(quadratic == 0 ? 0 : -linear / (2 * quadratic), lower, upper);
  const Roof left(linear, quadratic, lower, vertex, vertex - 1);
  const Roof right(linear, quadratic, vertex, upper, vertex + 1);
  const double left_share = 1 / (1 + std::exp(right.log_mass() - left.log_mass()));
  while (true) {
    const Roof& roof = rng.uniform() < left_share ? left : right;
    const double z = roof.quantile_from_top(rng.uniform());
    if (!(rng.exponential() < roof.height_above_curve(z))) return z;
  }
}

struct Tilted : Law {
  using Law::Law;
  Expr lower = args["lower"];
  Expr upper = args["upper"];
  Expr centre = args["mean"];
  Expr scale = args["scale"];
  Expr linear = args["linear"];
  Expr quadratic = args["quadratic"];
  Expr log_total = args["log_total"];

  Support support() const override { return reals(lower, upper); }

  Expr log_density(Expr x) const override {
    const Expr z = over(x - centre, scale);
    return linear * z + chain(quadratic, square(z)) - log_total;
  }

  /// Each is integrated on the side away from the mean, so that the density has no peak inside the interval.
  Expr log_cdf(Expr x) const override { return select(x < centre, log_tail(x), log1mexp(log_tail(x))); }
  Expr log_ccdf(Expr x) const override { return select(x < centre, log1mexp(log_tail(x)), log_tail(x)); }

  bool is_exponential() const { return is_always(equal(quadratic, 0)); }

  Expr quantile(Expr p) const override {
    if (!is_exponential()) return Law::quantile(p);
    const Expr slope = linear / scale;
    if (is_always(equal(upper, infinity))) return lower + log1p(-p) / slope;
    if (is_always(equal(lower, -infinity))) return upper + log(p) / slope;
    const Expr width = upper - lower;
    const Expr rise = slope * width;
    // A steep rise is measured from its top, where nothing overflows.
    return select(rise > 30, upper + log(p + (1 - p) * exp(-rise)) / slope,
                  lower + select(equal(rise, 0), p * width, log1p(p * expm1(rise)) / slope));
  }

  Expr draw(const Noise& noise) const override {
    if (is_exponential()) return Law::draw(noise);
    const Expr z = noise.sample(draw_standard_tilted,
                                {linear, quadratic, (lower - centre) / scale, (upper - centre) / scale});
    return min(max(centre + scale * z, lower), upper);
  }

  Expr log_tail(Expr x) const {
    std::vector<double> shares;
    std::vector<double> log_weights;
    for (const Atom& node : unit_rule()) {
      shares.push_back(node.x);
      log_weights.push_back(node.log_weight);
    }
    const Shape nodes{shares.size()};
    const Expr reach = select(quadratic > 0, infinity, tilted_reach * scale);
    const Expr length = select(x < centre, max(lower - x, -reach), min(upper - x, reach));
    const Shape batch = longer(length->shape, batch_shape());
    const auto each = [&](Expr y) { return for_elements(y, nodes); };
    const auto of_rule = [&](std::vector<double>& values) {
      return for_batch(args.graph.constant(nodes, std::move(values)), joined(batch, nodes));
    };
    const Expr z = each((x - centre) / scale) + each(length / scale) * of_rule(shares);
    return log_sum_exp_last(z * (each(linear) + each(quadratic) * z) + of_rule(log_weights)) +
           log(abs(length)) - log_total;
  }
};

struct Tabulated : Law {
  using Law::Law;
  Expr least = args["least"];
  Expr p = args["p"];
  Expr values = least + sequence(args.graph, 0, p->shape.back());

  Support support() const override {
    return integers(least, least + static_cast<double>(p->shape.back() - 1));
  }
  Expr log_density(Expr x) const override { return pick(log(p), x - (least - 1)); }
  Expr log_cdf(Expr x) const override { return log_mass_up_to(x, values, log(p)); }
  Expr log_ccdf(Expr x) const override { return log_mass_above(x, values, log(p)); }
  Expr quantile(Expr level) const override { return category_at(level, p) + (least - 1); }
};

}  // namespace

Distribution tilted(std::vector<Expr> args) {
  static const Family family{"maxent",
                             {optional_lower,
                              optional_upper,
                              {"mean"},
                              {"scale", Domain::positive},
                              {"linear"},
                              {"quadratic"},
                              {"log_total"}},
                             make<Tilted>};
  return {&family, std::move(args)};
}

Distribution tabulated(Expr least, Expr p) {
  static const Family family{"maxent", {{"least", Domain::integer}, {"p", Domain::simplex}}, make<Tabulated>};
  return {&family, {least, p}};
}

}  // namespace bmi::dist
