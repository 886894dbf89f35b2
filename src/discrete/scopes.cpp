#include "discrete/scopes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "graph/rules.hpp"
#include "graph/traverse.hpp"

namespace bmi::discrete {
namespace {

using graph::Op;
using math::Fn;

constexpr std::size_t widest_scope = 24;

/// A computed position that can reach more elements than this is taken to reach them all.
constexpr double longest_reach = 4096;

/// Bounds the work on a sum whose terms share nodes.
constexpr int deepest_split = 6;

bool is(Expr x, Fn fn) { return x->op == Op::elementwise && x->fn == fn; }
bool is_sum(Expr x) { return unshaped(x)->op == Op::sum_last; }

/// The range of a position. A node's own is lost at the NaN that stands for an index out of bounds.
graph::Range reach_of(Expr x, int depth = 0) {
  if (depth == deepest_split) return x->range;
  if (is(x, Fn::select) && std::isnan(graph::uniform_value(x->args[2]).value_or(0)))
    return reach_of(x->args[1], depth + 1);
  if (x->op == Op::gather || x->op == Op::reshape || x->op == Op::broadcast)
    return reach_of(x->args[0], depth + 1);
  if (!is(x, Fn::add) && !is(x, Fn::multiply)) return x->range;
  return graph::range_of(x->fn, std::array{reach_of(x->args[0], depth + 1), reach_of(x->args[1], depth + 1)});
}

void split(Expr x, Expr factor, int depth, std::vector<Expr>& terms) {
  x = unshaped(x);
  const auto part = [&](Expr arg, graph::Operand by) { split(arg, by * factor, depth + 1, terms); };
  const bool may_split = x->varies && depth < deepest_split;
  if (may_split && x->op == Op::sum_last) {
    part(x->args[0], 1.0);
  } else if (may_split && x->size == 1 && (is(x, Fn::add) || is(x, Fn::subtract))) {
    part(x->args[0], 1.0);
    part(x->args[1], is(x, Fn::add) ? 1.0 : -1.0);
  } else if (may_split && x->size == 1 && is(x, Fn::negate)) {
    part(x->args[0], -1.0);
  } else if (may_split && x->size == 1 && is(x, Fn::multiply) && (is_sum(x->args[0]) || is_sum(x->args[1]))) {
    const std::size_t which = is_sum(x->args[0]) ? 0 : 1;
    part(x->args[which], reshape(x->args[1 - which], {}));
  } else {
    terms.push_back(factor * x);
  }
}

}  // namespace

Reach Reach::of(Expr positions) {
  const Expr zero = positions->graph->constant(0);
  if (!positions->varies) return {positions, zero, zero->range};
  if (!is(positions, Fn::add) || positions->args[0]->varies == positions->args[1]->varies)
    return {zero, positions, reach_of(positions)};
  const std::size_t known = positions->args[0]->varies ? 1 : 0;
  return {positions->args[known], positions->args[1 - known], reach_of(positions->args[1 - known])};
}

Scopes::Scopes(std::span<const Expr> inputs) : inputs_(inputs.begin(), inputs.end()) {
  id_of({});
  members_.push_back(members_[none]);
  std::int32_t variable = 0;
  for (const Expr input : inputs) {
    by_node_.resize(input->graph->size());
    for (std::size_t i = 0; i < input->size; ++i) by_node_[input->id].push_back(id_of({variable++}));
  }
}

Positions Scopes::of(Expr x) {
  by_node_.resize(x->graph->size());
  for (const Expr node : graph::dependents({&x, 1}, inputs_)) {
    if (by_node_[node->id].empty() && node->size > 0) by_node_[node->id] = derive(node);
  }
  return by_node_[x->id].empty() ? Positions(x->size, none) : by_node_[x->id];
}

std::int32_t Scopes::id_of(Positions variables) {
  const auto [found, is_new] = ids_.try_emplace(std::move(variables), members_.size());
  if (is_new) members_.push_back(&found->first);
  return found->second;
}

std::int32_t Scopes::unite(std::int32_t a, std::int32_t b) {
  if (a == b || b == none || a == wide) return a;
  if (a == none || b == wide) return b;
  if (std::ranges::includes((*this)[a], (*this)[b])) return a;
  if (std::ranges::includes((*this)[b], (*this)[a])) return b;
  Positions both;
  std::ranges::set_union((*this)[a], (*this)[b], std::back_inserter(both));
  return both.size() > widest_scope ? wide : id_of(std::move(both));
}

std::int32_t Scopes::at(Expr x, std::size_t element) const {
  const Positions& ids = by_node_[x->id];
  return ids.empty() ? none : ids[ids.size() == 1 ? 0 : element];
}

std::int32_t Scopes::along(Expr x, std::size_t first, std::size_t count, std::size_t step) {
  if (by_node_[x->id].empty()) return none;
  std::int32_t id = none;
  for (std::size_t i = 0; i < count && id != wide; ++i) id = unite(id, at(x, first + i * step));
  return id;
}

Positions Scopes::derive(Expr x) {
  Positions ids(x->size, none);
  const Expr source = x->args[0];
  const auto join = [&](std::size_t element, std::int32_t id) { ids[element] = unite(ids[element], id); };
  switch (x->op) {
    case Op::elementwise:
    case Op::broadcast:
    case Op::reshape:
      for (const Expr arg : x->args) {
        for (std::size_t i = 0; i < x->size; ++i) join(i, at(arg, i));
      }
      break;
    case Op::concat:
      ids.clear();
      for (const Expr part : x->args) {
        for (std::size_t i = 0; i < part->size; ++i) ids.push_back(at(part, i));
      }
      break;
    case Op::gather:
      for (std::size_t i = 0; i < x->size; ++i) ids[i] = at(source, (*x->positions)[i]);
      break;
    case Op::scatter_add:
      for (std::size_t i = 0; i < source->size; ++i) join((*x->positions)[i], at(source, i));
      break;
    case Op::sum_last:
    case Op::max_last:
      for (std::size_t i = 0; i < x->size; ++i)
        ids[i] = along(source, i * source->shape.back(), source->shape.back());
      break;
    case Op::linear_scan:
      for (std::size_t i = 0; i < x->size; ++i) ids[i] = at(source, i);
      for (std::size_t k = 0; k < x->positions->size(); ++k)
        join((*x->positions)[k], unite(at(x->args[1], k), ids[(*x->columns)[k]]));
      break;
    case Op::lookup: return of_lookup(x);
    case Op::matmul:
    case Op::cholesky:
    case Op::solve_lower:
    case Op::solve: return of_matrices(x);
    default:
      for (const Expr arg : x->args) join(0, along(arg, 0, arg->size));
      std::ranges::fill(ids, ids[0]);
  }
  return ids;
}

Positions Scopes::of_lookup(Expr x) {
  const Expr table = x->args[0];
  const Expr positions = x->args[1];
  Positions ids(x->size);
  for (std::size_t i = 0; i < x->size; ++i) ids[i] = at(positions, i);
  if (by_node_[table->id].empty()) return ids;

  const auto [start, choice, reach] = Reach::of(positions);
  if (!(reach.upper - reach.lower < longest_reach)) {
    const std::int32_t everything = along(table, 0, table->size);
    for (std::int32_t& id : ids) id = unite(id, everything);
    return ids;
  }
  const Values starts = exec::evaluate(start);
  for (std::size_t i = 0; i < x->size; ++i) {
    const double first = std::floor(std::max((*starts)[i % starts->size()] + reach.lower, 0.0));
    const double last =
        std::min((*starts)[i % starts->size()] + reach.upper, static_cast<double>(table->size - 1));
    if (!(first <= last)) continue;
    ids[i] = unite(ids[i],
                   along(table, static_cast<std::size_t>(first), static_cast<std::size_t>(last - first) + 1));
  }
  return ids;
}

Positions Scopes::lines(Expr x, bool columns) {
  const std::size_t width = x->shape.back();
  const std::size_t height = x->shape[x->shape.size() - 2];
  Positions ids(x->size / (columns ? height : width));
  for (std::size_t i = 0; i < ids.size(); ++i)
    ids[i] = columns ? along(x, i / width * width * height + i % width, height, width)
                     : along(x, i * width, width);
  return ids;
}

Positions Scopes::of_matrices(Expr x) {
  const Expr a = x->args.front();
  const std::size_t width = x->shape.back();
  const std::size_t height = x->shape[x->shape.size() - 2];
  Positions by_row;
  if (x->op == Op::matmul) {
    by_row = lines(a, x->transpose_left);
  } else {
    for (std::size_t first = 0; first < a->size; first += height * height)
      by_row.insert(by_row.end(), height, along(a, first, height * height));
  }
  const Positions by_column = lines(x->args.back(), !x->transpose_right);
  Positions ids(x->size);
  for (std::size_t i = 0; i < x->size; ++i)
    ids[i] = unite(by_row[i / width], by_column[i / (width * height) * width + i % width]);
  return ids;
}

std::vector<Expr> addends(Expr log_density) {
  std::vector<Expr> terms;
  split(log_density, log_density->graph->constant(1), 0, terms);
  return terms;
}

Positions colour(const Scopes& scopes, std::span<const std::int32_t> ids, std::size_t variables) {
  std::vector<std::pair<std::int32_t, std::int32_t>> memberships;
  for (const std::int32_t first : distinct_rows(ids, ids.size()).firsts) {
    for (const std::int32_t variable : scopes[ids[first]]) memberships.emplace_back(variable, ids[first]);
  }
  std::ranges::sort(memberships);

  Positions colours(variables, -1);
  Positions barred_to;  // By colour: the last variable that had a neighbour of it.
  for (auto next = memberships.begin(); next != memberships.end();) {
    const std::int32_t variable = next->first;
    for (; next != memberships.end() && next->first == variable; ++next) {
      for (const std::int32_t neighbour : scopes[next->second]) {
        if (colours[neighbour] >= 0) barred_to[colours[neighbour]] = variable;
      }
    }
    const auto free = std::ranges::find_if(barred_to, [&](std::int32_t last) { return last != variable; });
    colours[variable] = static_cast<std::int32_t>(free - barred_to.begin());
    if (free == barred_to.end()) barred_to.push_back(-1);
  }
  return colours;
}

}  // namespace bmi::discrete
