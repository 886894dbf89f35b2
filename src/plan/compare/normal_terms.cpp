#include "plan/compare/normal_terms.hpp"

#include <algorithm>
#include <memory>

#include "dist/batch.hpp"
#include "graph/affine.hpp"
#include "math/constants.hpp"
#include "model/lowering/cells.hpp"
#include "model/sites.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using model::Site;

constexpr std::size_t most_slopes = std::size_t{1} << 23;

/// The independent standard normals that a site's value is made of; empty unless it is normal.
Expr residuals_of(const Site& site) {
  const std::string_view family = site.role == Site::Role::factor ? "" : site.distribution.family->name;
  if (family != "normal" && family != "mv_normal") return {};
  const std::optional<dist::LocationScale> form = dist::location_scale(site.distribution);
  if (!form) return {};
  const Shape& shape = site.value->shape;
  const Expr deviation = site.value - dist::for_batch(form->location, shape);
  if (family == "normal") return flatten(deviation / form->scale);
  return flatten(solve_lower(dist::for_batch(form->scale, graph::joined(shape, {shape.back()})),
                             reshape(deviation, graph::joined(shape, {1}))));
}

/// Residuals z, and the slopes A of each in each observation. The conditional of observation i then has the
/// precision c = Σ A[j,i]², and lies g / c from its mean, where g = Σ A[j,i] z[j].
struct Conditionals {
  Expr residuals;
  graph::Affine slopes;
  std::vector<Positions> entries;  ///< By observation: its slopes.

  Expr log_density(const Positions& terms) const {
    Positions chosen;
    Positions rows;
    Positions places;
    for (std::size_t place = 0; place < terms.size(); ++place) {
      for (const std::int32_t entry : entries[terms[place]]) {
        chosen.push_back(entry);
        rows.push_back(slopes.rows[entry]);
        places.push_back(graph::position(place));
      }
    }
    const Expr slope = restrict_to(slopes.coefficients, chosen, {chosen.size()});
    const Expr precision = scatter_add(square(slope), places, {terms.size()});
    const Expr pull =
        scatter_add(slope * restrict_to(residuals, rows, {rows.size()}), places, {terms.size()});
    return 0.5 * (log(precision) - square(pull) / precision) - math::log_sqrt_two_pi;
  }
};

/// The arrays that the observations are elements of, and the place of each among all their elements.
struct Arrays {
  std::vector<Expr> list;
  Positions places;
  std::size_t size = 0;

  void add(const Site& site) {
    const model::View view = model::View::of(site.value);
    std::size_t first = 0;
    for (auto array = list.begin(); array != list.end() && *array != view.base; ++array)
      first += (*array)->size;
    if (first == size) size += list.emplace_back(view.base)->size;
    for (std::size_t i = 0; i < site.value->size; ++i) places.push_back(graph::position(first + view[i]));
  }
};

/// Whether `x` reads outcomes only through the arrays.
bool goes_through(Expr x, const Arrays& arrays, const Feedback& feedback) {
  graph::Substitution hidden;
  for (const Expr array : arrays.list) hidden.replace(array, array->graph->input(array->shape));
  const Expr rest = hidden(x);
  return !feedback.is_read_by({&rest, 1});
}

}  // namespace

std::optional<Terms> normal_conditionals(const model::Model& model, Feedback& feedback) {
  Arrays arrays;
  std::vector<Expr> residuals;
  for (Site site : model.sites) {
    if (site.role != Site::Role::factor) model::substitute(site, feedback.freeze_summaries);
    if (site.role == Site::Role::observed) {
      if (site.value->varies) return {};
      arrays.add(site);
    } else if (!feedback.is_read_by({&site.log_density, 1})) {
      continue;
    }
    if (!residuals.emplace_back(residuals_of(site))) return {};
  }
  const auto conditionals = std::make_shared<Conditionals>(Conditionals{graph::concat(residuals)});
  std::optional<graph::Affine> slopes = graph::affine_form(conditionals->residuals, arrays.list, most_slopes);
  if (!slopes || !goes_through(conditionals->residuals, arrays, feedback)) return {};

  std::vector<Positions> by_place(arrays.size);
  for (std::size_t entry = 0; entry < slopes->columns.size(); ++entry)
    by_place[slopes->columns[entry]].push_back(graph::position(entry));
  for (const std::int32_t place : arrays.places) conditionals->entries.push_back(by_place[place]);
  conditionals->slopes = std::move(*slopes);

  // To divide the joint density by a conditional one is to integrate that observation out.
  const auto without = [&model, conditionals](const Positions& terms) {
    model::Model rest = model;
    rest.sites.push_back({.role = Site::Role::factor,
                          .name = model.sites.back().name,
                          .where = model.sites.back().where,
                          .log_density = -sum(conditionals->log_density(terms))});
    return rest;
  };
  return Terms{.count = arrays.places.size(),
               .term_of = graph::tabulate(arrays.places.size(), [](std::size_t i) { return i; }),
               .log_density = std::bind_front(&Conditionals::log_density, conditionals),
               .without = without,
               .is_conditional = true,
               .notes = {"Its outcomes are not independent, so each is predicted from all the others, before "
                         "and after it."}};
}

}  // namespace bmi::plan
