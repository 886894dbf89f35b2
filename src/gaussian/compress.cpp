#include "gaussian/compress.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/rewrite.hpp"
#include "graph/traits.hpp"
#include "graph/traverse.hpp"
#include "linear/affine_rows.hpp"
#include "linear/fewer_rows.hpp"
#include "model/alike.hpp"

namespace bmi::gaussian {
namespace {

using graph::index;
using graph::position;
using math::Fn;

/// Fewer rows than this cost next to nothing as they are. They are compressed only if they fit exactly, since
/// their scale may then shrink until it is smaller than the residuals that rounding leaves.
constexpr std::size_t fewest_rows = 16;

/// A matrix is stored whole if at least one entry in so many is not 0.
constexpr std::size_t dense_ratio = 4;

/// The nodes that `mean` is a known combination of: the first on each path that are smaller than it is, or
/// that are no such combination themselves.
std::vector<Expr> terms_of(Expr mean) {
  std::vector<Expr> terms;
  std::unordered_set<Expr> seen;
  for (std::vector<Expr> pending{mean}; !pending.empty();) {
    const Expr node = pending.back();
    pending.pop_back();
    if (!node->varies || !seen.insert(node).second) continue;
    if (node->size >= mean->size && is_known_combination(node)) {
      pending.insert(pending.end(), node->args.rbegin(), node->args.rend());
    } else {
      terms.push_back(node);
    }
  }
  return terms;
}

/// `mean`, with each long term such as tau * z[group] computed once for each kind of row.
std::optional<Expr> with_short_terms(Expr mean) {
  mean = graph::with_gathers_last({&mean, 1}).front();
  graph::Substitution shorter;
  for (const Expr term : terms_of(mean)) {
    if (term->size < mean->size) continue;
    std::optional<Distinct> alike = model::alike_rows({&term, 1}, term->size, mean->size / 2);
    if (!alike) return {};
    const Expr each = restrict_to(term, alike->firsts, {alike->firsts.size()});
    shorter.replace(term, gather(each, std::move(alike->class_of), term->shape));
  }
  return shorter(mean);
}

/// A scale as `unknown / weights`.
struct Scale {
  Expr unknown;
  Expr weights;
};

Scale split_scale(Expr scale) {
  const Expr one = scale->graph->constant(1);
  if (!scale->varies) return {one, 1 / scale};
  if (is_scalar(scale) || (!is_call(scale, Fn::multiply) && !is_call(scale, Fn::divide))) return {scale, one};
  const Expr a = scale->args[0];
  const Expr b = scale->args[1];
  if (!b->varies) return {a, is_call(scale, Fn::divide) ? b : 1 / b};
  return !a->varies && is_call(scale, Fn::multiply) ? Scale{b, 1 / a} : Scale{scale, one};
}

/// Rows that each say that a target is normal around a known combination of the terms' elements.
struct Rows {
  Positions starts{0};
  Positions columns;
  std::vector<double> coefficients;
  std::vector<double> targets;
  Positions kinds;  ///< Which scale each has.

  std::size_t size() const { return targets.size(); }

  /// The offset of `row` is its target.
  void add(const linear::Row& row, std::int32_t kind) {
    for (const auto [column, coefficient] : row.entries) {
      if (coefficient == 0) continue;
      columns.push_back(column);
      coefficients.push_back(coefficient);
    }
    starts.push_back(position(columns.size()));
    targets.push_back(row.offset);
    kinds.push_back(kind);
  }
};

/// At most half as many rows, with the same weighted sum of squares for each kind of scale.
std::optional<Rows> fewer_rows(Expr outcome, Expr mean, std::span<const Expr> terms, Expr weights,
                               const Distinct& scales) {
  const std::optional<linear::AffineRows> means = linear::AffineRows::of(mean, terms);
  if (!means) return {};
  const Values outcomes = exec::evaluate(outcome);
  const Values weight = exec::evaluate(weights);
  if (!std::ranges::all_of(*weight, [](double w) { return w > 0; })) return {};
  const auto weighted_row = [&](std::size_t i, linear::Row& row) {
    means->read(i, row);
    row.offset = (*outcomes)[i] - row.offset;
    row.multiply_by((*weight)[weight->size() == 1 ? 0 : i]);
    return scales.class_of[i];
  };
  Rows fewer;
  const auto keep = [&](const linear::Row& row, std::int32_t kind) { fewer.add(row, kind); };
  if (!linear::fewer_rows(mean->size, scales.firsts.size(), weighted_row, keep)) return {};
  return fewer;
}

Expr means_of(const Rows& rows, Expr elements) {
  graph::Graph& graph = *elements->graph;
  Positions owners;
  for (std::size_t row = 0; row < rows.size(); ++row)
    owners.resize(index(rows.starts[row + 1]), position(row));
  if (rows.size() * elements->size > dense_ratio * owners.size()) {
    const Shape shape{owners.size()};
    return scatter_add(graph.constant(shape, rows.coefficients) * gather(elements, rows.columns, shape),
                       owners, {rows.size()});
  }
  std::vector<double> matrix(rows.size() * elements->size);
  for (std::size_t k = 0; k < owners.size(); ++k)
    matrix[index(owners[k]) * elements->size + index(rows.columns[k])] = rows.coefficients[k];
  return flatten(matmul(graph.constant({rows.size(), elements->size}, std::move(matrix)),
                        reshape(elements, {elements->size, 1})));
}

/// A likelihood with fewer rows, and factors for the rest of the site's density. Empty if there is none.
std::vector<Site> compressed(const Site& site) {
  if (site.role != Site::Role::observed || site.value->varies) return {};
  const std::optional<NormalSite> normal = as_normal(site);
  if (!normal || normal->is_vector || !site.log_density->varies || has_whole_input(site.log_density))
    return {};
  const std::size_t count = normal->mean->size;
  if (count < fewest_rows && (count < 2 || !normal->scale->varies)) return {};
  const Scale scale = split_scale(normal->scale);
  const Expr unknown_scale = broadcast(scale.unknown, site.batch);
  const std::optional<Distinct> alike = model::alike_rows({&unknown_scale, 1}, count, count / 2);
  const std::optional<Expr> mean = alike ? with_short_terms(normal->mean) : std::nullopt;
  if (!mean) return {};
  const std::vector<Expr> terms = terms_of(*mean);
  const std::optional<Rows> fewer = fewer_rows(normal->outcome, *mean, terms, scale.weights, *alike);
  if (!fewer) return {};
  const auto residuals = std::span(fewer->targets).last(alike->firsts.size());
  if (count < fewest_rows && std::ranges::count(residuals, 0.0) == 0) return {};

  graph::Graph& graph = *site.value->graph;
  const Shape kinds{alike->firsts.size()};
  const auto of_each_kind = [&](Expr x) { return is_scalar(x) ? x : restrict_to(x, alike->firsts, kinds); };
  const Expr scales = of_each_kind(scale.unknown);
  Site shorter = site;
  shorter.batch = {fewer->size()};
  shorter.value = graph.constant(shorter.batch, fewer->targets);
  shorter.distribution =
      dist::named("normal", {terms.empty() ? graph.constant(0) : means_of(*fewer, concat(terms)),
                             is_scalar(scales) ? scales : gather(scales, fewer->kinds, shorter.batch)});
  shorter.log_density = dist::log_density(shorter.distribution, shorter.value);

  std::vector<double> dropped(kinds[0]);
  for (const std::int32_t kind : alike->class_of) ++dropped[kind];
  for (const std::int32_t kind : fewer->kinds) --dropped[kind];
  const Expr constant = normal->log_jacobian + sum(broadcast(log(scale.weights), site.batch));
  std::vector<Site> sites{shorter, factor_for(site, graph.constant(exec::evaluate(constant)->front()) -
                                                        sum(graph.constant(kinds, std::move(dropped)) *
                                                            (log(scales) + log_root_two_pi())))};
  for (const Expr holds : conditions_of(site)) sites.push_back(wall_for(site, of_each_kind(holds)));
  return sites;
}

}  // namespace

std::optional<model::Shortened> compress(const model::Model& model) {
  model::Shortened result{.model = {.graph = model.graph, .notes = model.notes}};
  for (const Site& site : model.sites) {
    const std::vector<Site> sites = compressed(site);
    if (sites.empty()) {
      result.model.sites.push_back(site);
      continue;
    }
    result.model.sites.insert(result.model.sites.end(), sites.begin(), sites.end());
    if (std::ranges::count(result.names, site.name) == 0) result.names.push_back(site.name);
    result.rows_before += size_of(site.batch);
    result.rows_after += size_of(sites.front().batch);
  }
  if (result.names.empty()) return {};
  return result;
}

}  // namespace bmi::gaussian
