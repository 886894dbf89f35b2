#include "model/excerpt.hpp"

#include <algorithm>
#include <unordered_set>

#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"
#include "model/positions.hpp"

namespace bmi::model {
namespace {

using graph::Op;

Expr taken(Expr x, Positions positions) {
  const Shape shape{positions.size()};
  return gather(x, std::move(positions), shape);
}

Expr from_rows(Expr reduction, const Positions& rows) {
  const std::size_t width = reduction->args[0]->shape.back();
  const Expr terms = gather(reduction->args[0], row_positions(rows, width), {rows.size(), width});
  return rebuild(reduction, {&terms, 1});
}

Expr from_parts(Expr concat, const Positions& positions) {
  const Positions& starts = *concat->positions;
  std::vector<Positions> wanted(starts.size());
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (const std::int32_t at : positions) {
    const auto part = static_cast<std::size_t>(std::ranges::upper_bound(starts, at) - starts.begin() - 1);
    places.emplace_back(part, wanted[part].size());
    wanted[part].push_back(at - starts[part]);
  }
  std::vector<Expr> parts;
  std::vector<std::size_t> firsts{0};
  for (std::size_t part = 0; part < wanted.size(); ++part) {
    firsts.push_back(firsts.back() + wanted[part].size());
    parts.push_back(taken(concat->args[part], std::move(wanted[part])));
  }
  return taken(graph::concat(parts), graph::tabulate(places.size(), [&](std::size_t i) {
                 return firsts[places[i].first] + places[i].second;
               }));
}

/// Where the positions are data, as when an outcome picks its own probability, the lookup becomes a gather.
Expr from_table(Expr lookup, const Positions& positions) {
  Expr places = graph::restrict_to(lookup->args[1], positions, {positions.size()});
  if (!places->varies) places = places->graph->constant(places->shape, exec::evaluate(places)->copy());
  return graph::lookup(lookup->args[0], places);
}

/// `x`, with the gather that it is moved below the op that it takes from, if that saves work.
Expr pushed_down(Expr x) {
  if (x->op != Op::gather || x->args[0]->size <= 2 * x->size) return x;
  const Expr source = x->args[0];
  const Positions& positions = *x->positions;
  switch (source->op) {
    case Op::elementwise:
    case Op::matmul: return restrict_to(source, positions, x->shape);
    case Op::sum_last:
    case Op::max_last: return reshape(from_rows(source, positions), x->shape);
    case Op::concat: return reshape(from_parts(source, positions), x->shape);
    case Op::lookup: return reshape(from_table(source, positions), x->shape);
    default: return x;
  }
}

/// Moves the topmost gathers down by one op. False if none could move.
bool push_down(std::vector<Expr>& roots) {
  const std::vector<Expr> nodes = graph::topological_order(roots);
  std::unordered_set<Expr> needed(roots.begin(), roots.end());
  graph::Substitution lower;
  bool has_moved = false;
  for (auto x = nodes.rbegin(); x != nodes.rend(); ++x) {
    if (!(*x)->varies || !needed.contains(*x)) continue;
    if (const Expr moved = pushed_down(*x); moved != *x) {
      lower.replace(*x, moved);
      has_moved = true;
    } else {
      needed.insert((*x)->args.begin(), (*x)->args.end());
    }
  }
  for (Expr& root : roots) root = lower(root);
  return has_moved;
}

/// The elements of an input that its users read, in ascending order.
Positions elements_read(Expr input, std::span<const Expr> users) {
  const auto is_gather = [](Expr user) { return user->op == Op::gather; };
  if (!std::ranges::all_of(users, is_gather))
    return graph::tabulate(input->size, [](std::size_t i) { return i; });
  Positions read;
  for (const Expr user : users) read.insert(read.end(), user->positions->begin(), user->positions->end());
  std::ranges::sort(read);
  read.erase(std::ranges::unique(read).begin(), read.end());
  return read;
}

}  // namespace

Excerpt excerpt_of(std::vector<Expr> expressions) {
  while (push_down(expressions)) continue;

  std::vector<Expr> inputs;
  std::unordered_map<Expr, std::vector<Expr>> users;
  for (const Expr x : graph::topological_order(expressions)) {
    if (x->op == Op::input) inputs.push_back(x);
    for (const Expr arg : x->args) {
      if (arg->op == Op::input) users[arg].push_back(x);
    }
  }
  for (const Expr root : expressions) {
    if (root->op == Op::input) users[root].push_back(root);
  }

  Excerpt excerpt{std::move(expressions)};
  graph::Substitution shorter;
  for (const Expr input : inputs) {
    Excerpt::Input& own =
        excerpt.inputs.emplace_back(Excerpt::Input{input, input, elements_read(input, users[input])});
    if (own.elements.size() == input->size) continue;
    own.value = input->graph->input({own.elements.size()}, input->range);
    for (const Expr user : users[input]) {
      const auto place = [&](std::size_t i) {
        return std::ranges::lower_bound(own.elements, (*user->positions)[i]) - own.elements.begin();
      };
      shorter.replace(user, gather(own.value, graph::tabulate(user->size, place), user->shape));
    }
  }
  for (Expr& output : excerpt.outputs) output = shorter(output);
  return excerpt;
}

}  // namespace bmi::model
