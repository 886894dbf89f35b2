#include "gaussian/normal_site.hpp"

#include <algorithm>

#include "dist/batch.hpp"
#include "dist/formula.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::gaussian {

std::optional<NormalSite> as_normal(const Site& site) {
  if (site.role == Site::Role::factor) return {};
  const std::string_view family = site.distribution.family->name;
  if (family != "normal" && family != "lognormal" && family != "mv_normal") return {};
  const dist::LocationScale form = dist::location_scale(site.distribution).value();
  const Shape shape = graph::joined(site.batch, dist::event_shape(site.distribution));
  const auto spread = [&](Expr x) { return broadcast(dist::for_batch(x, shape), shape); };
  const Expr value = spread(site.value);
  return NormalSite{.outcome = form.of_log ? log(value) : value,
                    .mean = spread(form.location),
                    .scale = form.scale,
                    .is_vector = site.distribution.family->event_rank == 1,
                    .log_jacobian = form.of_log ? -sum(log(value)) : value->graph->constant(0)};
}

bool is_flat(const Site& site) {
  if (site.role != Site::Role::latent || site.distribution.family->name != "flat") return false;
  return is_number(site.log_density, 0) && is_number(site.distribution.args[0], -graph::infinity) &&
         is_number(site.distribution.args[1], graph::infinity);
}

double log_root_two_pi() { return 0.5 * dist::log_two_pi; }

Site factor_for(const Site& site, Expr log_density) {
  return {.role = Site::Role::factor,
          .name = site.name,
          .where = site.where,
          .batch = log_density->shape,
          .log_density = log_density};
}

std::vector<Expr> conditions_of(const Site& site) {
  std::vector<Expr> conditions;
  for (const dist::Requirement& need : dist::requirements(site.distribution)) {
    if (need.holds->varies) conditions.push_back(need.holds);
  }
  return conditions;
}

Site wall_for(const Site& site, Expr holds) { return factor_for(site, select(holds, 0.0, -graph::infinity)); }

bool has_whole_input(Expr x) {
  return std::ranges::any_of(graph::inputs_of(x), [](Expr input) { return input->range.whole; });
}

}  // namespace bmi::gaussian
