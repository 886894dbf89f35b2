#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "exact/laws/cdf.hpp"
#include "exact/laws/families.hpp"
#include "graph/affine.hpp"
#include "math/constants.hpp"
#include "plan/evidence/evidence.hpp"
#include "plan/independent/independent.hpp"
#include "plan/maximum/maximum.hpp"
#include "stats/vectors.hpp"

// The posterior of the coordinates, taken to be normal about its mode. On the parameters' own scale the mode
// could be on a boundary, and the normal would spill over it.

namespace bmi::plan {
namespace {

constexpr auto criterion = target::Criterion::unconstrained_posterior;

void require_smooth_mode(const Maximum& maximum) {
  const sample::Summit& mode = maximum.summit();
  for (const target::Block& block : maximum.target().blocks()) {
    for (std::size_t i = 0; i < block.transform.coordinates->size; ++i) {
      const std::size_t coordinate = block.first_coordinate + i;
      const auto variance = [&](const std::vector<target::Point>& axes) {
        double total = 0;
        for (const target::Point& axis : axes) total += axis[coordinate] * axis[coordinate];
        return total;
      };
      if (mode.widths[coordinate] == 0) {
        fail(block.site->where,
             format("the posterior is improper: it does not fall away as {} nears the end of its range",
                    block.site->name),
             format("give {} a proper prior", block.site->name));
      }
      if (mode.is_on_kink && !(std::abs(std::log(variance(mode.axes) / variance(mode.blunt_axes))) < 0.01)) {
        fail(block.site->where,
             format("the posterior has a kink at its mode in {}, so it has no normal approximation",
                    block.site->name),
             "leave the method to bmi, and it will sample");
      }
    }
  }
}

DrawSource source_of(Maximum& maximum) {
  const sample::Summit& mode = maximum.summit();
  const auto draw = [&mode](Rng& rng, std::size_t) {
    target::Point point = mode.position;
    for (const target::Point& axis : mode.axes) stats::add_scaled(point, rng.normal(), axis);
    return point;
  };
  const auto compile = [&maximum](std::span<const graph::Expr> outputs) {
    return maximum.objective().compile(outputs);
  };
  const auto size = static_cast<double>(mode.position.size());
  return {compile, draw, mode.position.size(), size * (20 + size)};
}

/// Gives the figures of the variables that are linear in the coordinates, and so normal, and marks the rest.
std::vector<bool> describe_normals(const Problem& problem, Maximum& maximum, Fit& fit) {
  const sample::Summit& mode = maximum.summit();
  target::Objective& objective = maximum.objective();
  std::vector<graph::Expr> normals;
  std::vector<bool> has_gap;
  for (const model::Variable* variable : problem.kept) {
    const bool is_normal =
        affine_form(objective.in_coordinates(variable->value), maximum.target().inputs()).has_value();
    if (is_normal) normals.push_back(variable->value);
    has_gap.insert(has_gap.end(), variable->value->size, !is_normal);
  }

  const target::Point means = objective.evaluate(normals, mode.position);
  const target::Point sds = objective.spread(normals, mode.position, mode.axes);
  const double half_width = normal_half_width(problem.options);
  std::size_t next = 0;
  for (std::size_t i = 0; i < has_gap.size(); ++i) {
    if (has_gap[i]) continue;
    Quantity& quantity = fit.quantities[i];
    quantity.mean = quantity.median = means[next];
    quantity.sd = sds[next++];
    quantity.lower = quantity.mean - half_width * quantity.sd;
    quantity.upper = quantity.mean + half_width * quantity.sd;
    quantity.mcse = 0;
    if (quantity.sd > 0) quantity.cdf = exact::cdf_of(exact::normal_law(quantity.mean, quantity.sd));
  }
  return has_gap;
}

void approximate(const Problem& problem, Fit& fit) {
  Maximum maximum(problem, criterion);
  if (!maximum.confirm(fit)) return;
  require_smooth_mode(maximum);
  fit.quantities = named_quantities(problem.kept);
  const DrawSource source = source_of(maximum);
  fill_from_draws(problem, source, describe_normals(problem, maximum, fit), fit);
  keep_draws(problem, source, fit);

  if (!find_unnormalised_prior(problem.model)) {
    const sample::Summit& mode = maximum.summit();
    fit.log_evidence =
        mode.height + mode.log_volume + math::log_sqrt_two_pi * static_cast<double>(mode.position.size());
  }
  fit.warnings.emplace_back(
      "Every figure is approximate: it takes the posterior to be normal on an unconstrained scale, and "
      "nothing "
      "has checked that.");
}

}  // namespace

Proposal propose_laplace(const Problem& problem) {
  require_maximisable(problem.model, criterion);
  return Plan{Method::laplace, "", [&problem](Fit& fit) { approximate(problem, fit); }};
}

}  // namespace bmi::plan
