#include "base/format.hpp"
#include "dist/batch.hpp"
#include "dist/conditions.hpp"
#include "dist/discrete/categorical.hpp"
#include "dist/guarded.hpp"

namespace bmi::dist {
namespace {

/// An outcome of one of the parts, chosen with probabilities `weights`.
struct Mixture : Law {
  using Law::Law;
  Expr weights = args["weights"];

  std::string misfit() const override {
    if (weights->shape.back() != parts.size()) {
      return format("mixture has {}, so it needs as many weights, but has {}",
                    count_of(parts.size(), "component"), weights->shape.back());
    }
    const Law& first = *parts.front();
    for (const auto& part : parts) {
      const Support own = part->support();
      if (own.has_atoms) {
        return format("a component of mixture cannot be {0}; put {0} around the whole mixture", part->name());
      }
      if (own.kind != first.support().kind || part->event_shape() != first.event_shape()) {
        return format("{} and {} cannot be mixed, because their outcomes are of different kinds or sizes",
                      first.name(), part->name());
      }
    }
    return {};
  }

  Shape event_shape() const override { return parts.front()->event_shape(); }

  Support support() const override {
    Support hull = parts.front()->support();
    for (const auto& part : parts) {
      const Support own = part->support();
      if (own.lower != hull.lower) hull.lower = min(hull.lower, own.lower);
      if (own.upper != hull.upper) hull.upper = max(hull.upper, own.upper);
    }
    return hull;
  }

  /// Each part guards its own density, so this need say only what is known without the parameters.
  Requirements outcome_requirements(Expr x) const override {
    Expr is_possible = args.graph.constant(0);
    for (const auto& part : parts) {
      Requirements known = part->outcome_requirements(x);
      std::erase_if(known, [](const Requirement& term) { return term.holds->varies; });
      is_possible = logical_or(is_possible, all_hold(args.graph, known));
    }
    return {outcome_must("be one that some component can give", is_possible, x)};
  }

  Expr log_density(Expr x) const override { return log_weighted_sum(component_log_density, x); }
  Expr log_cdf(Expr x) const override { return log_weighted_sum(guarded_log_cdf, x); }
  Expr log_ccdf(Expr x) const override { return log_weighted_sum(guarded_log_ccdf, x); }

  Expr draw(const Noise& noise) const override {
    const Expr chosen = for_elements(category_at(noise.uniform(), weights), event_shape());
    Expr x = parts.front()->draw(noise);
    for (std::size_t k = 1; k < parts.size(); ++k) {
      x = select(chosen > static_cast<double>(k), parts[k]->draw(noise), x);
    }
    return x;
  }

  /// As a prior, a part keeps to its support even if it would observe more, as a periodic one does.
  static Expr component_log_density(const Law& part, Expr x) {
    Requirements all = part.outcome_requirements(x);
    if (x->op == graph::Op::input && part.event_shape().empty()) {
      append(all, in_bounds(part, part.support(), x));
    }
    // The other parts may have a density at 0, so the formula of one that has none must not spoil the sum.
    const Expr value = part.log_density(x);
    if (x->varies && x->range.lower == 0) all.push_back({logical_or(x > 0, equal(value, value)), x});
    return guard(all, value);
  }

  Expr log_weighted_sum(Expr (*log_term)(const Law&, Expr), Expr x) const {
    const Expr log_weights = log(weights);
    Expr total;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const Expr log_weight = take(log_weights, 1, {static_cast<std::int32_t>(k)});
      const Expr term = log_term(*parts[k], x) + reshape(log_weight, leading_axes(weights->shape, 1));
      total = total ? log_add_exp(total, term) : term;
    }
    return total;
  }
};

}  // namespace

std::vector<Family> mixture_families() {
  return {{.name = "mixture",
           .parameters = {{"weights", Domain::simplex}},
           .law = make<Mixture>,
           .min_parts = 2,
           .max_parts = std::numeric_limits<std::size_t>::max()}};
}

}  // namespace bmi::dist
