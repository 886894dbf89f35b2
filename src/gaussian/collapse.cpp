#include "gaussian/collapse.hpp"

#include <algorithm>
#include <cmath>

#include "dist/multivariate/matrix.hpp"
#include "exec/program.hpp"
#include "gaussian/plan_rotations.hpp"
#include "gaussian/step_cost.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::gaussian {
namespace {

using graph::position;

// An effective draw takes more steps where a block's shape changes with the parameters that stay, since no
// metric can follow that. A rigid block is no trouble to a dense metric, and NUTS mixes a lone scale better
// with it.
constexpr double gain_if_rigid = 0.6;
constexpr double gain_if_hierarchical = 2.5;

/// Correlated effects are dearer to centre than their density shows, and centre less well.
constexpr double gain_if_correlated = 5;

/// A slot takes at least this many operations, which bounds the search for rotations.
constexpr double operations_per_slot = 8;
constexpr double max_slots = 1 << 24;

/// A block that stays is still checked for an improper posterior, if that costs no more than so many steps.
constexpr double steps_for_a_check = 300;

/// The most that factoring the block could take.
double dense_work(const Block& block) {
  double rows = 0;
  for (const Block::Term& term : block.terms) rows += static_cast<double>(term.normal.outcome->size);
  return rows * std::pow(static_cast<double>(block.size()), 2);
}

/// How many times fewer steps an effective draw should take without the block.
double gain_from(const Block& block, double dimension, std::size_t quadrature_limit) {
  const bool is_hierarchical = std::ranges::any_of(block.terms, [](const Block::Term& term) {
    return term.residual.coefficients->varies ||
           (term.site->role == Site::Role::latent && term.normal.scale->varies);
  });
  const bool is_correlated = std::ranges::any_of(block.terms, [](const Block::Term& term) {
    return term.site->role == Site::Role::latent && term.normal.is_vector && term.normal.scale->varies;
  });
  const double gain = is_correlated     ? gain_if_correlated
                      : is_hierarchical ? gain_if_hierarchical
                                        : gain_if_rigid;
  return gain * gain_from_removing(static_cast<double>(block.size()), dimension, quadrature_limit);
}

graph::Affine without_known_zeros(graph::Affine form) {
  if (form.coefficients->varies) return form;
  const Values all = exec::evaluate(form.coefficients);
  graph::Affine kept{.offset = form.offset};
  std::vector<double> coefficients;
  for (std::size_t k = 0; k < all->size(); ++k) {
    if ((*all)[k] == 0) continue;
    kept.rows.push_back(form.rows[k]);
    kept.columns.push_back(form.columns[k]);
    coefficients.push_back((*all)[k]);
  }
  kept.coefficients = form.offset->graph->constant({kept.rows.size()}, std::move(coefficients));
  return kept;
}

/// The residuals of a term in units of its scale, which are independent standard normals.
std::optional<graph::Affine> standardised(const Block::Term& term, const Block& block, std::size_t most) {
  const NormalSite& normal = term.normal;
  if (normal.is_vector) {
    const auto form = graph::affine_form(dist::Factor{normal.scale}.solve(normal.outcome - normal.mean),
                                         block.inputs(), most);
    return form ? std::optional(without_known_zeros(*form)) : form;
  }
  graph::Affine form = without_known_zeros(term.residual);
  const Expr weights = 1 / normal.scale;
  form.coefficients =
      form.coefficients * (is_scalar(weights) ? weights : gather(weights, form.rows, {form.rows.size()}));
  if (!is_number(form.offset, 0)) form.offset = form.offset * weights;
  return form;
}

/// The log of a term's density where its residuals are 0.
Expr log_peak(const Block::Term& term) {
  const NormalSite& normal = term.normal;
  const Expr log_scale = normal.is_vector ? dist::Factor{normal.scale}.log_determinant() : log(normal.scale);
  const auto members = static_cast<double>(size_of(term.site->batch));
  return normal.log_jacobian - (is_scalar(log_scale) ? members * log_scale : sum(log_scale)) -
         static_cast<double>(normal.outcome->size) * log_root_two_pi();
}

/// The standardised residuals of all the terms as a `rotate` node; empty if it would be too large.
Expr rotated_residuals(const Block& block, std::size_t most) {
  Places places{.unknowns = block.size()};
  std::vector<Expr> entries;
  for (const Block::Term& term : block.terms) {
    const std::optional<graph::Affine> form = standardised(term, block, most);
    if (!form) return {};
    const std::int32_t first_row = position(places.row_count);
    places.row_count += form->offset->size;
    for (const std::int32_t row : form->rows) places.rows.push_back(first_row + row);
    places.columns.insert(places.columns.end(), form->columns.begin(), form->columns.end());
    entries.push_back(form->coefficients);
    if (is_number(form->offset, 0)) continue;
    for (std::int32_t row = first_row; row < position(places.row_count); ++row) places.rows.push_back(row);
    places.columns.resize(places.rows.size(), position(places.unknowns));
    entries.push_back(form->offset);
  }
  std::optional<graph::Rotations> plan = plan_rotations(places, most);
  if (!plan) return {};
  return rotate(std::make_shared<const graph::Rotations>(std::move(*plan)), concat(entries));
}

}  // namespace

std::optional<Collapse> integrate(const model::Model& model, const Block& block, std::size_t most_slots) {
  const Expr rotated = rotated_residuals(block, most_slots);
  if (!rotated) return {};
  Collapse result{.model = {.graph = model.graph, .notes = model.notes},
                  .conditional = {block.inputs(), rotated}};
  std::vector<const Site*> absorbed = block.parameters;
  for (const Block::Term& term : block.terms) absorbed.push_back(term.site);
  std::ranges::sort(absorbed);
  for (const Site& site : model.sites) {
    if (!std::ranges::binary_search(absorbed, &site)) result.model.sites.push_back(site);
  }

  Expr log_density = log_gaussian_integral(rotated) + static_cast<double>(block.size()) * log_root_two_pi();
  for (const Block::Term& term : block.terms) {
    log_density = log_density + log_peak(term);
    for (const Expr holds : conditions_of(*term.site))
      result.model.sites.push_back(wall_for(*term.site, holds));
  }
  result.model.sites.push_back(factor_for(*absorbed.back(), log_density));
  for (const Site* site : block.parameters) {
    if (std::ranges::count(result.names, site->name) == 0) result.names.push_back(site->name);
  }
  return result;
}

std::optional<Collapse> collapse(const model::Model& model, std::size_t quadrature_limit) {
  const double dimension = dimension_of(model);
  const double cost = cost_of_step(model);
  const auto slots_within = [](double budget) {
    return static_cast<std::size_t>(std::min(budget / operations_per_slot, max_slots));
  };
  const double most_gain = gain_if_correlated * std::pow(dimension, 0.25);
  for (const Block& block : find_blocks(model, slots_within(most_gain * cost))) {
    std::optional<Collapse> result;
    if (static_cast<double>(block.size()) < dimension) {
      const double budget = gain_from(block, dimension, quadrature_limit) * cost;
      result = integrate(model, block, slots_within(budget));
      if (result && cost_of_step(result->model) > budget) result.reset();
    }
    const bool is_worth_checking = result || dense_work(block) <= steps_for_a_check * cost;
    if (is_worth_checking && is_pinned_down(block) && result) return result;
  }
  return {};
}

}  // namespace bmi::gaussian
