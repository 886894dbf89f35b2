#include "dist/ignorance/tilted.hpp"

#include "dist/batch.hpp"
#include "dist/discrete/categorical.hpp"
#include "dist/discrete/finite_law.hpp"
#include "dist/ignorance/tilt.hpp"

namespace bmi::dist {
namespace {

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
