#include "target/centring.hpp"

#include <algorithm>

#include "graph/ops.hpp"
#include "graph/traverse.hpp"

namespace bmi::target {
namespace {

/// The standardised value e = (z - location) / scale, as a function of the coordinates u.
struct Residual {
  Expr residual;
  Expr value;         ///< z
  Expr log_jacobian;  ///< Of e in u.
  Expr inverse;       ///< u, in terms of z.
};

Expr identity(graph::Graph& graph, std::size_t order) {
  return diagonal_matrix(graph::broadcast(graph.constant(1), {order}));
}

/// The share of the prior's standard deviation that is left once the children are heard.
Expr shrinkage(Expr scale, Expr precision) { return 1.0 / sqrt(1.0 + precision * square(scale)); }

Expr estimate_less(Expr location, const Centring& centring) {
  return centring.estimate -
         (location->varies ? location - centring.is_relative * centring.anchor : location);
}

Residual scalar_residual(Expr u, Expr z, const dist::LocationScale& form, const Centring& centring) {
  const Expr share = shrinkage(form.scale, centring.precision);
  const Expr pull = share * form.scale * centring.precision * estimate_less(form.location, centring);
  const Expr residual = share * (pull + u);
  return {residual, form.location + form.scale * residual, log(share),
          (z - form.location) / (form.scale * share) - pull};
}

// With scale L and precisions Q, the conditional precision of e is I + L'QL = CC'.
Residual vector_residual(Expr u, Expr z, const dist::LocationScale& form, const Centring& centring) {
  const Shape batch(z->shape.begin(), z->shape.end() - 1);
  const std::size_t order = z->shape.back();
  const auto for_each_member = [&](Expr x, std::size_t rank) {
    return x->shape.size() == rank ? repeat_before(x, batch) : x;
  };
  const auto as_columns = [](Expr x) { return repeat_after(x, {1}); };
  const auto as_vectors = [&](Expr x) { return graph::reshape(x, z->shape); };

  const Expr location = for_each_member(form.location, 1);
  const Expr scale = for_each_member(form.scale, 2);
  const Expr weighted = repeat_after(centring.precision, {order}) * scale;
  const Expr root = cholesky(for_each_member(identity(*z->graph, order), 2) + matmul(scale, weighted, true));
  const Expr pull = solve_lower(root, matmul(weighted, as_columns(estimate_less(location, centring)), true));
  const Expr residual = solve_lower(root, pull + as_columns(u), true);
  return {as_vectors(residual), location + as_vectors(matmul(scale, residual)), -log(diagonal(root)),
          as_vectors(matmul(root, solve_lower(scale, as_columns(z - location)), true) - pull)};
}

/// A mean where it can be, since an element that followed its own parent would hide that from its children.
void set_anchor(Centring& centring, const model::Site& site, Expr location) {
  const bool is_vector = site.distribution.family->event_rank == 1;
  centring.is_anchor_a_mean =
      !is_vector && location->varies && location->size > 1 && !graph::depends_on(location, site.value);
  if (centring.is_anchor_a_mean) location = sum(location) / static_cast<double>(location->size);
  centring.anchor = is_vector && location->shape.size() == 1 ? repeat_before(location, site.batch) : location;
}

bool is_whole_support(const dist::Support& support, bool of_log) {
  using Kind = dist::Support::Kind;
  if ((support.kind != Kind::real && support.kind != Kind::real_vector) || support.upper) return false;
  return of_log ? graph::uniform_value(support.lower) == 0.0 : !support.lower;
}

}  // namespace

std::optional<Centring> centring_for(const model::Site& site, const dist::Support& support) {
  const std::optional<dist::LocationScale> form = dist::location_scale(site.distribution);
  if (!form || site.value->size == 0 || !is_whole_support(support, form->of_log)) return {};
  if (!form->scale->varies && !graph::depends_on(form->location, site.value)) return {};

  graph::Graph& graph = *site.value->graph;
  const Shape& shape = site.value->shape;
  const Expr u = graph.input(shape);
  Centring centring{.precision = graph.input(shape, {.lower = 0}),
                    .estimate = graph.input(shape),
                    .is_relative = graph.input({}),
                    .of_log = form->of_log};

  const bool is_vector = site.distribution.family->event_rank == 1;
  set_anchor(centring, site, form->location);
  const Expr z = form->of_log ? log(site.value) : site.value;
  const Residual e = (is_vector ? vector_residual : scalar_residual)(u, z, *form, centring);
  const auto outcome = [&](Expr x) { return form->of_log ? exp(x) : x; };
  centring.transform = {u, outcome(e.value), form->of_log ? e.log_jacobian + e.residual : e.log_jacobian,
                        e.inverse};

  // The scale cancels between the density and the Jacobian, and leaving it out of both keeps the digits that
  // (z - location) / scale would lose in the neck of a funnel. Its requirements must then be restated.
  centring.prior = dist::log_density(dist::standardised(site.distribution), outcome(e.residual));
  for (const dist::Requirement& need : dist::requirements(site.distribution)) {
    if (need.holds->varies) centring.prior = select(need.holds, centring.prior, -graph::infinity);
  }

  Expr scale = is_vector ? diagonal(form->scale) : form->scale;
  if (is_vector && scale->shape.size() == 1) scale = repeat_before(scale, site.batch);
  centring.spread = scale * shrinkage(scale, centring.precision);
  return centring;
}

}  // namespace bmi::target
