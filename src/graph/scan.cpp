#include "graph/scan.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "graph/affine.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::graph {
namespace {

/// How many entries a linear scan may have for each element that the step computes.
constexpr std::size_t entries_per_element = 8;

/// An order of the entries in which each row is finished before it is read, unless the rows form a cycle.
std::optional<Positions> order_of_entries(const Affine& form, std::size_t size) {
  Positions starts(size + 1);
  for (const std::int32_t row : form.rows) ++starts[index(row) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  enum class State : std::uint8_t { waiting, open, finished };
  std::vector<State> states(size, State::waiting);
  Positions next = starts;
  Positions order;
  std::vector<std::size_t> path;
  for (std::size_t root = 0; root < size; ++root) {
    if (states[root] == State::waiting) path.push_back(root);
    while (!path.empty()) {
      const std::size_t row = path.back();
      states[row] = State::open;
      if (next[row] < starts[row + 1]) {
        const std::size_t column = index(form.columns[index(next[row]++)]);
        if (states[column] == State::open) return std::nullopt;
        if (states[column] == State::waiting) path.push_back(column);
        continue;
      }
      for (std::int32_t entry = starts[row]; entry < starts[row + 1]; ++entry) order.push_back(entry);
      states[row] = State::finished;
      path.pop_back();
    }
  }
  return order;
}

Expr as_linear_scan(Expr carry, Expr step, std::span<const Expr> inside) {
  std::size_t elements = 0;
  for (const Expr node : inside) elements += node->size;
  const std::optional<Affine> form = affine_form(step, {&carry, 1}, entries_per_element * elements);
  if (!form) return {};
  const std::optional<Positions> order = order_of_entries(*form, carry->size);
  if (!order) return {};
  const std::size_t count = order->size();
  const auto ordered = [&](const Positions& of) {
    return tabulate(count, [&](std::size_t k) { return index(of[index((*order)[k])]); });
  };
  return linear_scan(form->offset, gather(form->coefficients, *order, {count}), ordered(form->rows),
                     ordered(form->columns));
}

// Data are captured as well as what varies, so that a substitution of them reaches the body.
Expr as_general_scan(Expr carry, Expr step, std::span<const Expr> inside) {
  Graph& graph = *carry->graph;
  ScanBody body{.carry = graph.input(carry->shape, carry->range)};
  Substitution closed;
  closed.replace(carry, body.carry);

  std::vector<Expr> args;
  std::unordered_set<Expr> seen(inside.begin(), inside.end());
  for (const Expr node : inside) {
    for (const Expr arg : node->args) {
      if (arg->op == Op::constant || uniform_value(arg) || !seen.insert(arg).second) continue;
      args.push_back(arg);
      body.captures.push_back(graph.input(arg->shape, arg->range));
      closed.replace(arg, body.captures.back());
    }
  }
  body.step = closed(step);
  return graph.intern({.op = Op::scan,
                       .shape = carry->shape,
                       .range = step->range,
                       .args = std::move(args),
                       .body = std::make_shared<const ScanBody>(std::move(body))});
}

}  // namespace

Expr scan(Expr carry, Expr step) {
  ensure(carry->op == Op::input && step->shape == carry->shape, "a step has the shape of its carry");
  const std::vector<Expr> inside = dependents({&step, 1}, {&carry, 1});
  if (inside.empty()) return step;
  const Expr linear = as_linear_scan(carry, step, inside);
  return linear ? linear : as_general_scan(carry, step, inside);
}

Expr linear_scan(Expr offset, Expr coefficients, Positions rows, Positions columns) {
  ensure(rows.size() == coefficients->size && columns.size() == rows.size(),
         "each entry has a row and a column");
  if (rows.empty() || is_number(offset, 0) || is_number(coefficients, 0)) return offset;
  Range range{.whole = offset->range.whole && coefficients->range.whole};
  if (offset->range.lower >= 0 && coefficients->range.lower >= 0) range.lower = offset->range.lower;
  return offset->graph->intern({.op = Op::linear_scan,
                                .shape = offset->shape,
                                .range = range,
                                .args = {offset, flatten(coefficients)},
                                .positions = share(std::move(rows)),
                                .columns = share(std::move(columns))});
}

}  // namespace bmi::graph
