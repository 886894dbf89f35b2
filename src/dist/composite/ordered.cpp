#include <algorithm>

#include "dist/batch.hpp"
#include "dist/conditions.hpp"

namespace bmi::dist {
namespace {

/// Whether `x` is plainly the same all along the last axis of its batch. Its own `rank` axes follow that.
bool is_constant_along_batch(Expr x, std::size_t rank) {
  if (x->shape.size() == rank || x->op == graph::Op::broadcast) return true;
  const std::size_t stride = size_of(trailing_axes(x->shape, rank));
  const std::size_t run = size_of(trailing_axes(x->shape, rank + 1));
  Positions firsts(x->size);
  for (std::size_t i = 0; i < x->size; ++i) firsts[i] = static_cast<std::int32_t>(i - i % run + i % stride);
  const Expr repeated = gather(x, firsts, x->shape);
  if (repeated == x || is_always(logical_or(equal(repeated, x), not_equal(x, x)))) return true;
  return x->op == graph::Op::elementwise && std::ranges::all_of(x->args, [&](Expr arg) {
           return arg->shape.empty() || is_constant_along_batch(arg, rank);
         });
}

bool has_like_elements(const Distribution& d) {
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    if (!is_constant_along_batch(d.args[i], rank_of(d.family->parameters[i].domain))) return false;
  }
  return std::ranges::all_of(d.parts, has_like_elements);
}

/// `d` with its arrays repeated for all of `batch`, which ends with their own.
Distribution repeated_for(Distribution d, const Shape& batch) {
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    const Shape own = trailing_axes(d.args[i]->shape, rank_of(d.family->parameters[i].domain));
    if (d.args[i]->shape != own) d.args[i] = for_batch(d.args[i], joined(batch, own));
  }
  for (Distribution& part : d.parts) part = repeated_for(part, batch);
  return d;
}

Requirements over_elements(Requirements requirements) {
  for (Requirement& each : requirements) each.holds = all_last(each.holds);
  return requirements;
}

/// The elements of a part, restricted to ascending order. If they are alike, each of the K! orders is as
/// likely, which gives the normalising constant; otherwise it is unknown.
struct Ordered : LawWithoutCdf {
  using LawWithoutCdf::LawWithoutCdf;
  const Law& part = *parts.front();
  const Distribution& elements = part.args.distribution;

  std::string misfit() const override {
    const Support inner = part.support();
    if (inner.kind == Support::Kind::real && !inner.has_atoms) return {};
    return "ordered needs a continuous distribution of single numbers, which " + part.name() + " is not";
  }

  Shape event_shape() const override { return {args.distribution.length}; }
  Shape batch_shape() const override { return leading_axes(part.batch_shape(), 1); }
  bool is_normalised() const override { return part.is_normalised() && has_like_elements(elements); }

  Support support() const override {
    const Support inner = part.support();
    return outcomes(Support::Kind::ascending, inner.lower, inner.upper);
  }

  Requirements requirements() const override { return over_elements(Law::requirements()); }

  Requirements outcome_requirements(Expr x) const override {
    const Expr each = for_batch(x, part.batch_shape());
    const Distribution repeated = repeated_for(elements, each->shape);
    Requirements all = over_elements(law_of(args.graph, repeated)->outcome_requirements(each));
    append(all, Law::outcome_requirements(x));
    return all;
  }

  Expr log_density(Expr x) const override {
    const Expr each = for_batch(x, part.batch_shape());
    const Distribution repeated = repeated_for(elements, each->shape);
    const Expr unordered = sum_last(broadcast(law_of(args.graph, repeated)->log_density(each), each->shape));
    if (!is_normalised()) return unordered;
    return unordered + lgamma(args.graph.constant(static_cast<double>(x->shape.back() + 1)));
  }

  Expr draw(const Noise& noise) const override {
    const Noise cells = noise.for_elements(event_shape());
    const Distribution repeated = repeated_for(elements, cells.shape);
    std::vector<double> values = cells.values(law_of(args.graph, repeated)->draw(cells))->copy();
    const auto length = static_cast<std::ptrdiff_t>(args.distribution.length);
    for (auto first = values.begin(); first != values.end(); first += length) {
      std::sort(first, first + length, [](double a, double b) { return std::weak_order(a, b) < 0; });
    }
    return cells.array(std::move(values));
  }
};

}  // namespace

std::vector<Family> ordered_families() {
  return {{.name = "ordered", .law = make<Ordered>, .min_parts = 1, .max_parts = 1, .event_rank = 1}};
}

}  // namespace bmi::dist
