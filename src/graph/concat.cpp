#include <algorithm>
#include <map>

#include "base/diagnostic.hpp"
#include "graph/build.hpp"

namespace bmi::graph {
namespace {

/// Longer lists stay nested, or appending to one over and over would take quadratic time.
constexpr std::size_t max_parts_spliced = 64;

/// The parts with elements, without the nodes around them that only give them a shape.
std::vector<Expr> bare_parts(std::span<const Expr> parts) {
  std::vector<Expr> bare;
  for (Expr part : parts) {
    if (part->size == 0) continue;
    part = part->op == Op::broadcast && part->size == 1 ? part->args[0] : unshaped(part);
    if (part->op == Op::concat && part->args.size() <= max_parts_spliced) {
      bare.insert(bare.end(), part->args.begin(), part->args.end());
    } else {
      bare.push_back(part);
    }
  }
  return bare;
}

Expr source_of(Expr part) {
  return part->op == Op::gather || part->op == Op::broadcast ? part->args[0] : part;
}

bool can_merge(Expr a, Expr b) {
  return source_of(a) == source_of(b) ||
         (source_of(a)->op == Op::constant && source_of(b)->op == Op::constant);
}

/// One node for parts that are all constants, or all taken from one array.
Expr merged(std::span<const Expr> run) {
  if (run.size() == 1) return run[0];
  Positions positions;
  std::vector<double> values;
  const Expr source = source_of(run[0]);
  for (const Expr part : run) {
    const Expr from = source_of(part);
    for (std::size_t i = 0; i < part->size; ++i) {
      const std::size_t at = part->op == Op::gather ? index((*part->positions)[i]) : i % from->size;
      positions.push_back(position(at));
      if (source->op == Op::constant) values.push_back((*from->values)[at]);
    }
  }
  const Shape shape{positions.size()};
  if (source->op == Op::constant) return source->graph->constant(shape, std::move(values));
  return gather(source, std::move(positions), shape);
}

}  // namespace

Expr concat(std::span<const Expr> parts) {
  ensure(!parts.empty(), "a concatenation has a part");
  Graph& graph = *parts[0]->graph;
  const std::vector<Expr> bare = bare_parts(parts);
  if (bare.empty()) return graph.constant({0}, {});

  std::vector<Expr> args;
  for (auto first = bare.begin(); first != bare.end();) {
    const auto last = std::find_if_not(first, bare.end(), [&](Expr part) { return can_merge(*first, part); });
    args.push_back(merged({first, last}));
    first = last;
  }
  if (args.size() == 1) return flatten(args[0]);

  Positions starts;
  std::size_t size = 0;
  Range range = args[0]->range;
  for (const Expr arg : args) {
    starts.push_back(position(size));
    size += arg->size;
    range = hull(range, arg->range);
  }
  return graph.intern({.op = Op::concat,
                       .shape = {size},
                       .range = range,
                       .args = std::move(args),
                       .positions = share(std::move(starts))});
}

Expr gather_from_fewer_parts(Expr x, const Positions& positions, const Shape& shape) {
  const Positions& starts = *x->positions;
  const auto part_at = [&](std::int32_t at) {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts, at) - starts.begin() - 1);
  };
  std::map<std::size_t, std::int32_t> shifts;  // For each part that is read, how far its elements move.
  for (const std::int32_t at : positions) {
    shifts.try_emplace(part_at(at));
    if (shifts.size() == starts.size()) return {};
  }

  std::vector<Expr> kept;
  std::size_t size = 0;
  for (auto& [part, shift] : shifts) {
    kept.push_back(x->args[part]);
    shift = position(size) - starts[part];
    size += kept.back()->size;
  }
  // A second copy of large parts would cost more than the gather does.
  if (kept.size() > 1 && size > 2 * positions.size()) return {};

  Positions moved = positions;
  for (std::int32_t& at : moved) at += shifts[part_at(at)];
  return gather(kept.size() == 1 ? kept[0] : concat(kept), std::move(moved), shape);
}

}  // namespace bmi::graph
