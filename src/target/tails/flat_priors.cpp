#include "target/tails/flat_priors.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"
#include "graph/traits.hpp"
#include "graph/traverse.hpp"
#include "target/tails/cone.hpp"
#include "target/tails/ridge.hpp"
#include "target/tails/terms.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using model::Site;

/// The elements with flat priors on the whole line.
struct Flats {
  explicit Flats(const model::Model& model) {
    std::size_t first = 0;
    for (const Site& site : model.sites) {
      if (site.role != Site::Role::latent) continue;
      const graph::Range& range = site.value->range;
      if (!site.log_density->varies && std::isinf(range.lower) && std::isinf(range.upper)) {
        unknowns.push_back(site.value);
        sites.resize(sites.size() + site.value->size, &site);
        for (std::size_t i = 0; i < site.value->size; ++i) places.push_back(first + i);
      }
      first += site.value->size;
    }
  }

  std::vector<const Site*> moved_by(const Point& direction) const {
    std::vector<const Site*> moved;
    for (std::size_t j = 0; j < sites.size(); ++j) {
      if (direction[j] != 0) moved.push_back(sites[j]);
    }
    return moved;
  }

  std::vector<Expr> unknowns;
  std::vector<const Site*> sites;   ///< Of each element.
  std::vector<std::size_t> places;  ///< Of each element, among the values of all the unknowns.
};

/// The linear combinations of `unknowns` through which alone the density depends on them.
std::vector<Expr> combinations_of(const model::Model& model, std::span<const Expr> unknowns) {
  const std::vector<Expr> roots = Terms::log_densities_of(model);
  std::unordered_set<Expr> linear;
  std::unordered_set<Expr> curved;
  std::unordered_set<Expr> exposed;
  std::vector<Expr> combinations;
  const auto expose = [&](Expr node) {
    if (linear.contains(node) && exposed.insert(node).second) combinations.push_back(node);
  };
  for (const Expr node : graph::dependents(roots, unknowns)) {
    const bool is_linear = node->op == graph::Op::input || is_known_combination(node);
    if (is_linear && std::ranges::none_of(node->args, [&](Expr arg) { return curved.contains(arg); })) {
      linear.insert(node);
    } else {
      curved.insert(node);
      std::ranges::for_each(node->args, expose);
    }
  }
  std::ranges::for_each(roots, expose);
  return combinations;
}

/// Which ways each element of the combinations seems free to go, by the density's slope far out.
std::vector<Leeway> leeway_of(const model::Model& model, std::span<const Expr> combinations,
                              const Point& values) {
  graph::Substitution freed;
  std::vector<Expr> stand_ins;
  for (const Expr combination : combinations)
    freed.replace(combination, stand_ins.emplace_back(model.graph->input(combination->shape)));
  std::vector<Expr> totals;
  for (const Site& site : model.sites) totals.push_back(sum(freed(site.log_density)));
  std::vector<Expr> inputs = model.unknowns();
  inputs.insert(inputs.end(), stand_ins.begin(), stand_ins.end());
  Terms slopes(inputs, graph::gradient(graph::concat(totals), stand_ins));

  const auto slopes_at = [&](double level) {
    Point point = values;
    point.resize(values.size() + total_size(stand_ins), level);
    return slopes.at(point);
  };
  constexpr double far = 500;  // Its exponential is finite.
  const Point above = slopes_at(far);
  const Point below = slopes_at(-far);
  std::vector<Leeway> leeway;
  for (std::size_t i = 0; i < above.size(); ++i) leeway.push_back({above[i] >= 0, below[i] <= 0});
  return leeway;
}

/// The proof, for which the leeway was only a guide.
bool never_falls(const model::Model& model, const Flats& flats, const Point& direction, Point values) {
  Terms terms(model);
  const auto terms_at = [&](double distance) {
    for (std::size_t j = 0; j < direction.size(); ++j) values[flats.places[j]] = distance * direction[j];
    return terms.at(values);
  };
  return holds_up(terms_at(1e3), terms_at(1e7), 1);
}

}  // namespace

void require_flat_priors_pinned(const model::Model& model, Point values) {
  const Flats flats(model);
  const std::size_t width = flats.places.size();
  if (width < 2 || width > Design::most_columns) return;
  const std::vector<Expr> combinations = combinations_of(model, flats.unknowns);
  if (combinations.empty()) return;
  const auto form = graph::affine_form(graph::concat(combinations), flats.unknowns, Design::most_entries);
  if (!form || form->coefficients->varies) return;
  const Design design(*form, exec::evaluate(form->coefficients)->copy(), width);

  if (const Point ridge = null_vector(design); !ridge.empty()) {
    const std::vector<const Site*> sites = flats.moved_by(ridge);
    fail(sites.back()->where,
         format("the posterior is improper: {}{} have flat priors, and can offset one another without "
                "changing the density",
                sites.front()->name == sites.back()->name ? "elements of " : "", names_of(sites)),
         "drop one of them, or give them proper priors such as normal(…)");
  }

  const Point direction = direction_within(design, leeway_of(model, combinations, values));
  if (direction.empty() || !never_falls(model, flats, direction, std::move(values))) return;
  const std::vector<const Site*> sites = flats.moved_by(direction);
  fail(sites.back()->where,
       format("the posterior is improper: the predictors separate the outcomes, so the fit only improves as "
              "{} move off to infinity under flat priors",
              (sites.front()->name == sites.back()->name ? "elements of " : "") + names_of(sites)),
       "give them proper priors such as normal(…), or one jeffreys() prior together");
}

}  // namespace bmi::target
