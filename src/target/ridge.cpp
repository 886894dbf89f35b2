#include "target/ridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "base/rng.hpp"
#include "exec/program.hpp"
#include "graph/affine.hpp"
#include "graph/ops.hpp"
#include "graph/traits.hpp"
#include "graph/traverse.hpp"
#include "target/flat.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::Op;

constexpr std::size_t most_columns = 500;
constexpr std::size_t most_entries = std::size_t{1} << 24;

/// A column this close to the span of those before it is worth a closer look, at which its row sums must
/// cancel to within `rounding`.
constexpr double suspect = 1e-9;
constexpr double rounding = 1e-13;

/// The linear combinations of `unknowns` through which alone the density depends on them.
std::vector<Expr> combinations_of(const model::Model& model, std::span<const Expr> unknowns) {
  std::vector<Expr> roots;
  for (const model::Site& site : model.sites) roots.push_back(site.log_density);
  std::unordered_set<Expr> linear;
  std::unordered_set<Expr> curved;
  std::vector<Expr> combinations;
  const auto expose = [&](Expr node) {
    if (linear.contains(node) && std::ranges::find(combinations, node) == combinations.end())
      combinations.push_back(node);
  };
  for (const Expr node : graph::dependents(roots, unknowns)) {
    const bool is_linear = node->op == Op::input || is_known_combination(node);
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

struct Matrix {
  Positions rows;  ///< Of each entry, in order.
  Positions columns;
  Values values;
  std::size_t width;

  /// Calls `visit` with the first entry of each row, and the one after its last.
  template <typename Visit>
  void for_each_row(Visit visit) const {
    for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
      while (end < rows.size() && rows[end] == rows[first]) ++end;
      visit(first, end);
    }
  }
};

/// The columns of a few random sums of the rows. A vector that the matrix takes to zero, they do too.
std::vector<Point> sketch(const Matrix& a) {
  constexpr int copies = 4;
  const std::size_t height = 2 * a.width + 16;
  std::vector<Point> columns(a.width, Point(height));
  Rng rng(0, "ridge");
  a.for_each_row([&](std::size_t first, std::size_t end) {
    for (int copy = 0; copy < copies; ++copy) {
      const std::size_t row = rng() % height;
      const double weight = rng.uniform() - 0.5;
      for (std::size_t k = first; k < end; ++k) columns[a.columns[k]][row] += weight * (*a.values)[k];
    }
  });
  return columns;
}

bool annuls(const Matrix& a, const Point& direction) {
  bool all = true;
  a.for_each_row([&](std::size_t first, std::size_t end) {
    double total = 0;
    double size = 0;
    for (std::size_t k = first; k < end; ++k) {
      const double term = (*a.values)[k] * direction[a.columns[k]];
      total += term;
      size += std::abs(term);
    }
    all = all && std::abs(total) <= rounding * size;
  });
  return all;
}

double dot(const Point& a, const Point& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

void subtract(Point& from, double factor, const Point& x) {
  for (std::size_t i = 0; i < from.size(); ++i) from[i] -= factor * x[i];
}

/// A vector that `a` takes to zero, by Gram-Schmidt on its sketch; empty if none is found.
Point null_vector(const Matrix& a) {
  std::vector<Point> columns = sketch(a);
  std::vector<Point> recipes;  // Each orthogonal column, as a sum of the first ones.
  Point lengths;
  Point squares;
  for (std::size_t j = 0; j < a.width; ++j) {
    lengths.push_back(std::sqrt(dot(columns[j], columns[j])));
    Point recipe(a.width);
    recipe[j] = 1;
    for (std::size_t step = 0; step < 2 * j;
         ++step) {  // A second pass restores the digits that the first lost.
      const std::size_t i = step % j;
      const double overlap = dot(columns[i], columns[j]) / squares[i];
      subtract(columns[j], overlap, columns[i]);
      subtract(recipe, overlap, recipes[i]);
    }
    squares.push_back(dot(columns[j], columns[j]));
    recipes.push_back(recipe);
    if (!(std::sqrt(squares[j]) <= suspect * lengths[j])) continue;
    for (std::size_t i = 0; i < j; ++i) {
      if (std::abs(recipe[i]) * lengths[i] < suspect * lengths[j]) recipe[i] = 0;
    }
    if (annuls(a, recipe)) return recipe;
  }
  return {};
}

}  // namespace

void require_no_ridge(const model::Model& model) {
  std::vector<const model::Site*> sites;
  std::vector<Expr> unknowns;
  for (const model::Site& site : model.sites) {
    if (site.role != model::Site::Role::latent || site.log_density->varies) continue;
    if (std::isfinite(site.value->range.lower) || std::isfinite(site.value->range.upper)) continue;
    sites.push_back(&site);
    unknowns.push_back(site.value);
  }
  const std::size_t width = total_size(unknowns);
  if (width < 2 || width > most_columns) return;
  const std::vector<Expr> combinations = combinations_of(model, unknowns);
  if (combinations.empty()) return;
  std::optional<graph::Affine> form = graph::affine_form(graph::concat(combinations), unknowns, most_entries);
  if (!form || form->coefficients->varies) return;
  const Point direction = null_vector(
      {std::move(form->rows), std::move(form->columns), exec::evaluate(form->coefficients), width});
  if (direction.empty()) return;

  std::vector<std::string> names;
  Span where;
  std::span<const double> rest = direction;
  for (const model::Site* site : sites) {
    const auto own = rest.first(site->value->size);
    rest = rest.subspan(own.size());
    if (std::ranges::all_of(own, [](double x) { return x == 0; })) continue;
    where = site->where;
    if (std::ranges::find(names, site->name) == names.end()) names.push_back(site->name);
  }
  const std::string last = std::move(names.back());
  names.pop_back();
  fail(where,
       format("the posterior is improper: {} {} have flat priors, and can offset one another without "
              "changing the density",
              names.empty() ? "elements of" : join(names) + " and", last),
       "drop one of them, or give them proper priors such as normal(…)");
}

}  // namespace bmi::target
