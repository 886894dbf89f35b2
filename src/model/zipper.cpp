#include "model/zipper.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::model {
namespace {

using graph::Op;
using Pieces = std::span<const Zipper::Piece>;

/// A larger expression is taken whole. So the links of a long chain are not each zipped back to its start.
constexpr std::size_t most_terms = 256;

Expr bare(Expr x) {
  while (x->op == Op::reshape || x->op == Op::broadcast) x = x->args[0];
  return x;
}

bool commutes(Expr x) { return is_call(x, math::Fn::add) || is_call(x, math::Fn::multiply); }

bool has_same_op(Expr a, Expr b) {
  return a->op == b->op && a->fn == b->fn && (a->op != Op::lookup || a->args[0] == b->args[0]);
}

Expr joined_numbers(Pieces pieces) {
  std::vector<Expr> parts;
  for (const auto& [value, size] : pieces)
    parts.push_back(value->size == size ? value : repeat_before(value, {size / value->size}));
  const Expr all = graph::concat(parts);
  return all->graph->constant(all->shape, exec::evaluate(all)->copy());
}

/// One gather, from the arrays that the pieces are taken from, each listed once.
Expr joined_unknowns(Pieces pieces) {
  std::vector<Expr> sources;
  std::unordered_map<Expr, std::size_t> starts;
  std::size_t total = 0;
  Positions positions;
  for (const auto& [value, size] : pieces) {
    const bool is_gather = value->op == Op::gather;
    const Expr source = is_gather ? value->args[0] : value;
    const auto [start, is_new] = starts.try_emplace(source, total);
    if (is_new) total += sources.emplace_back(source)->size;
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t own = i % value->size;
      const std::size_t place = is_gather ? graph::index((*value->positions)[own]) : own;
      positions.push_back(graph::position(start->second + place));
    }
  }
  const Shape shape{positions.size()};
  return gather(graph::concat(sources), std::move(positions), shape);
}

}  // namespace

Zipper::Zipper(std::span<const Expr> roots, const std::unordered_map<Expr, std::uint64_t>& kinds_of_inputs) {
  const std::vector<Expr> nodes = graph::topological_order(roots);
  forms_.resize(nodes.empty() ? 0 : nodes.back()->id + 1);
  for (const Expr x : nodes) {
    if (x->varies) forms_[x->id] = x->op == Op::input ? Form{kinds_of_inputs.at(x)} : derive(x);
  }
}

Zipper::Form Zipper::derive(Expr x) const {
  if (bare(x) != x) return forms_[bare(x)->id];
  const std::uint64_t op = hash_mix(static_cast<std::uint64_t>(x->op), static_cast<std::uint64_t>(x->fn));
  if (x->op == Op::gather) return {hash_mix(op, form_of(x->args[0]))};
  if (x->op != Op::elementwise && x->op != Op::lookup) return {op};

  Form form{op, 1, true};
  for (std::size_t i = 0; i < x->args.size(); ++i) {
    const Form& part = forms_[operand(x, i)->id];
    form.hash = hash_mix(form.hash, part.hash);
    form.terms += part.terms;
  }
  return form.terms <= most_terms ? form : Form{most_terms, most_terms};
}

/// The graph orders the operands of a sum by their age, which differs between expressions of one form.
Expr Zipper::operand(Expr x, std::size_t which) const {
  const bool is_swapped = commutes(x) && form_of(x->args[1]) < form_of(x->args[0]);
  return x->args[is_swapped ? 1 - which : which];
}

Expr Zipper::zip(std::vector<Piece> pieces) const {
  for (Piece& piece : pieces) piece.value = bare(piece.value);
  const Expr first = pieces.front().value;
  const auto all = [&](auto test) { return std::ranges::all_of(pieces, test, &Piece::value); };
  if (first->size == 1 && all([&](Expr x) { return x == first; })) return reshape(first, {});
  if (all([](Expr x) { return !x->varies; })) return joined_numbers(pieces);
  if (!all([&](Expr x) { return forms_[x->id].opens && has_same_op(x, first); }))
    return joined_unknowns(pieces);

  const auto zip_operand = [&](std::size_t which) {
    std::vector<Piece> operands = pieces;
    for (Piece& piece : operands) piece.value = operand(piece.value, which);
    return zip(std::move(operands));
  };
  if (first->op == Op::lookup) return lookup(first->args[0], zip_operand(1));
  std::vector<Expr> operands;
  for (std::size_t i = 0; i < first->args.size(); ++i) operands.push_back(zip_operand(i));
  return graph::apply(first->fn, operands);
}

}  // namespace bmi::model
