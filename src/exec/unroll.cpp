#include "exec/unroll.hpp"

#include <array>
#include <numeric>
#include <unordered_map>

#include "base/diagnostic.hpp"
#include "exec/array_steps.hpp"
#include "exec/program.hpp"
#include "exec/tape_order.hpp"
#include "graph/traverse.hpp"

namespace bmi::exec {
namespace {

using graph::Expr;
using graph::Op;
using math::Fn;
using Slots = std::vector<Slot>;
using Arguments = std::span<const Elements>;

Opcode opcode_of(Fn fn) {
  switch (fn) {
    case Fn::add: return Opcode::add;
    case Fn::subtract: return Opcode::subtract;
    case Fn::multiply: return Opcode::multiply;
    case Fn::divide: return Opcode::divide;
    case Fn::chain: return Opcode::chain;
    case Fn::negate: return Opcode::negate;
    case Fn::square: return Opcode::square;
    case Fn::sqrt: return Opcode::sqrt;
    case Fn::less: return Opcode::less;
    case Fn::less_equal: return Opcode::less_equal;
    case Fn::select: return Opcode::select;
    default: return Opcode::function;
  }
}

Slot emit(Code& code, Instruction instruction) {
  instruction.out = code.reserve(1);
  code.tape.push_back(instruction);
  return instruction.out;
}

/// Adjoints are mostly zeros from `scatter_add`, so the work on those is left out.
Slot apply(Code& code, Fn fn, Slot a, Slot b, Slot c = zero_slot) {
  if (fn == Fn::frozen || ((fn == Fn::add || fn == Fn::subtract) && b == zero_slot)) return a;
  if (fn == Fn::add && a == zero_slot) return b;
  if (fn == Fn::chain && (a == zero_slot || b == zero_slot)) return zero_slot;
  return emit(code, {.opcode = opcode_of(fn), .fn = fn, .a = a, .b = b, .c = c});
}

Slots tabulate(std::size_t size, auto element) {
  Slots slots(size);
  for (std::size_t i = 0; i < size; ++i) slots[i] = element(i);
  return slots;
}

Slots unroll_reduction(Code& code, Expr node, Fn fn, double of_nothing, const Elements& x) {
  const std::size_t length = node->args[0]->size / node->size;
  return tabulate(node->size, [&](std::size_t i) {
    Slot result = length == 0 ? code.preset({&of_nothing, 1}) : x[i * length];
    for (std::size_t k = 1; k < length; ++k) result = apply(code, fn, result, x[i * length + k]);
    return result;
  });
}

Slots unroll_matmul(Code& code, Expr node, const Elements& a, const Elements& b) {
  const ProductSize size = product_size(node);
  const MatrixView left = matrix_view(nullptr, node->args[0], node->transpose_left);
  const MatrixView right = matrix_view(nullptr, node->args[1], node->transpose_right);
  return tabulate(node->size, [&](std::size_t at) {
    const std::size_t item = at / (size.rows * size.columns);
    const std::size_t a_first = item * size.rows * size.inner + at / size.columns % size.rows * left.row_step;
    const std::size_t b_first = item * size.inner * size.columns + at % size.columns * right.column_step;
    Slot sum = zero_slot;
    for (std::size_t k = 0; k < size.inner; ++k) {
      const Slot term =
          apply(code, Fn::multiply, a[a_first + k * left.column_step], b[b_first + k * right.row_step]);
      sum = apply(code, Fn::add, sum, term);
    }
    return sum;
  });
}

/// Copies elements to neighbouring slots. Each copy waits for the one before, which `last` follows.
Slot line_up(Code& code, const Elements& x, std::size_t first, std::size_t count, Slot& last) {
  const Slot start = code.reserve(0);
  for (std::size_t i = 0; i < count; ++i) last = emit(code, {.a = x[first + i], .b = last});
  return start;
}

/// Runs the step for whole arrays once for each item of a batch.
Slots unroll_by_steps(Code& code, Expr node, Arguments args, std::size_t batch) {
  const std::size_t size = node->size / batch;
  Slots slots;
  for (std::size_t item = 0; item < batch; ++item) {
    Slot last = zero_slot;
    std::array<Address, 2> operands;
    for (std::size_t k = 0; k < args.size(); ++k) {
      const std::size_t count = node->args[k]->size / batch;
      operands[k] = {line_up(code, args[k], item * count, count, last)};
    }
    const Slot out = code.reserve(size);
    code.append(array_step(code, node, std::span(operands).first(args.size()), out, 1), out, last);
    for (Slot i = 0; i < size; ++i) slots.push_back(emit(code, {.a = out + i, .b = out}));
  }
  code.cost += operation_count(node);
  return slots;
}

Slots unroll_lookup(Code& code, Expr node, Arguments args) {
  if (node->args[0]->size == 0) return unroll_by_steps(code, node, args, 1);
  Slot last = zero_slot;
  const Slot first = line_up(code, args[0], 0, node->args[0]->size, last);
  return tabulate(node->size, [&](std::size_t i) {
    return emit(code, {.opcode = Opcode::lookup, .a = args[1][i], .b = first, .c = last});
  });
}

/// Appends, in no useful order, instructions that give each element of the carry its step.
Slot unroll_body(Code& code, Expr scan, Arguments captured) {
  const graph::ScanBody& body = *scan->body;
  const Slot carry = code.reserve(scan->size);
  std::unordered_map<Expr, Elements> elements{{body.carry, {.first = carry}}};
  for (std::size_t k = 0; k < captured.size(); ++k) elements[body.captures[k]] = captured[k];

  const auto elements_of = [&](Expr x) {
    const auto [found, is_new] = elements.try_emplace(x);
    if (is_new) {
      ensure(!x->varies, "the body of a scan has no inputs but its carry and captures");
      const Values values = evaluate(x);
      found->second = {.first = code.preset(*values), .known = code.keep(values)};
    }
    return found->second;
  };

  std::vector<Slots> lists;
  std::vector<Elements> args;
  for (const Expr node : graph::topological_order({&body.step, 1})) {
    if (!node->varies || node->op == Op::input) continue;
    args.clear();
    for (const Expr arg : node->args) args.push_back(elements_of(arg));
    elements[node] = {.listed = lists.emplace_back(unroll(code, node, node->size, args))};
  }
  const Elements step = elements_of(body.step);
  for (Slot i = 0; i < scan->size; ++i) code.tape.push_back({.out = carry + i, .a = step[i]});
  return carry;
}

}  // namespace

Slots unroll_elementwise(Code& code, Fn fn, std::size_t size, Arguments args) {
  return tabulate(size, [&](std::size_t i) {
    if (fn == Fn::select && args[0].known) return args[args[0].known[i * args[0].step] != 0 ? 1 : 2][i];
    const auto operand = [&](std::size_t k) { return k < args.size() ? args[k][i] : zero_slot; };
    return apply(code, fn, operand(0), operand(1), operand(2));
  });
}

Slots unroll(Code& code, Expr node, std::size_t size, Arguments args) {
  Slots slots;
  if (size == 0) return slots;
  switch (node->op) {
    case Op::constant:
    case Op::data:
    case Op::input: fail_internal("a leaf cannot be unrolled");
    case Op::elementwise: {
      std::array<Elements, 3> operands;
      for (std::size_t k = 0; k < args.size(); ++k) {
        operands[k] = args[k];
        if (node->args[k]->size == 1) operands[k] = {.first = args[k][0], .step = 0, .known = args[k].known};
      }
      return unroll_elementwise(code, node->fn, size, std::span(operands).first(args.size()));
    }
    case Op::broadcast: return Slots(size, args[0][0]);
    case Op::reshape: return tabulate(size, [&](std::size_t i) { return args[0][i]; });
    case Op::gather: return tabulate(size, [&](std::size_t i) { return args[0][(*node->positions)[i]]; });
    case Op::concat:
      for (std::size_t k = 0; k < args.size(); ++k) {
        for (std::size_t i = 0; i < node->args[k]->size; ++i) slots.push_back(args[k][i]);
      }
      return slots;
    case Op::scatter_add:
      slots.assign(size, zero_slot);
      for (std::size_t i = 0; i < node->positions->size(); ++i) {
        Slot& target = slots[(*node->positions)[i]];
        target = apply(code, Fn::add, target, args[0][i]);
      }
      return slots;
    case Op::linear_scan:
      slots = tabulate(size, [&](std::size_t i) { return args[0][i]; });
      for (std::size_t k = 0; k < node->positions->size(); ++k) {
        Slot& target = slots[(*node->positions)[k]];
        target = apply(code, Fn::add, target, apply(code, Fn::chain, args[1][k], slots[(*node->columns)[k]]));
      }
      return slots;
    case Op::sum_last: return unroll_reduction(code, node, Fn::add, 0, args[0]);
    case Op::max_last: return unroll_reduction(code, node, Fn::max, -graph::infinity, args[0]);
    case Op::matmul: return unroll_matmul(code, node, args[0], args[1]);
    case Op::lookup: return unroll_lookup(code, node, args);
    case Op::eliminate:
    case Op::rotate:
    case Op::gaussian_integral:
    case Op::gaussian_slope:
    case Op::deposit: return unroll_by_steps(code, node, args, 1);
    case Op::cholesky:
    case Op::solve_lower:
    case Op::solve: return unroll_by_steps(code, node, args, batch_size(node));
    case Op::scan:
      slots.resize(size);
      std::iota(slots.begin(), slots.end(), unroll_body(code, node, args));
      return slots;
  }
  return slots;
}

Slot unroll_scan(Code& code, Expr scan, Arguments args) {
  const std::size_t first_instruction = code.tape.size();
  const Slot carry = unroll_body(code, scan, args);
  order_tape(code, first_instruction, carry, scan->size);
  return carry;
}

}  // namespace bmi::exec
