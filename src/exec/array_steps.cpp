#include "exec/array_steps.hpp"

#include <algorithm>
#include <type_traits>

#include "base/diagnostic.hpp"
#include "exec/eliminator.hpp"
#include "exec/linear_algebra.hpp"
#include "exec/linear_recurrence.hpp"
#include "exec/rotator.hpp"
#include "graph/structure.hpp"

namespace bmi::exec {
namespace {

using graph::Expr;
using graph::Op;

std::size_t rows_of(Expr matrix) { return matrix->shape[matrix->shape.size() - 2]; }
std::size_t columns_of(Expr matrix) { return matrix->shape.back(); }

Step concat_step(Expr node, std::span<const Address> args, Slot out) {
  std::vector<Region> parts;
  for (std::size_t k = 0; k < args.size(); ++k) parts.push_back({args[k], node->args[k]->size});
  return [parts = std::move(parts), out](double* memory) {
    double* next = memory + out;
    for (const auto& [address, size] : parts) {
      if (size == 1) {
        *next++ = *address.in(memory);
      } else {
        next = std::copy_n(address.in(memory), size, next);
      }
    }
  };
}

Step lookup_step(Expr node, Address x, Address positions, Slot out) {
  return [=, count = node->size, size = node->args[0]->size](double* memory) {
    const double* source = x.in(memory);
    const double* position = positions.in(memory);
    for (std::size_t i = 0; i < count; ++i) memory[out + i] = element_or_nan(source, size, position[i]);
  };
}

Step deposit_step(Expr node, Address x, Address positions, Slot out) {
  return [=, count = node->args[1]->size, size = node->size](double* memory) {
    const double* source = x.in(memory);
    const double* position = positions.in(memory);
    std::fill_n(memory + out, size, 0.0);
    for (std::size_t i = 0; i < count; ++i) {
      if (is_position(position[i], size)) memory[out + static_cast<std::size_t>(position[i])] += source[i];
    }
  };
}

/// Reduces each row of `x` to `reduce(row, length)`. A short length is made a constant, so that its loop
/// unrolls.
Step row_step(Expr node, Address x, Slot out, auto reduce) {
  const auto with = [=, rows = node->size](auto length) -> Step {
    return [=](double* memory) {
      const double* source = x.in(memory);
      for (std::size_t i = 0; i < rows; ++i) memory[out + i] = reduce(source + i * length, length);
    };
  };
  switch (const std::size_t length = node->args[0]->size / node->size) {
    case 2: return with(std::integral_constant<std::size_t, 2>());
    case 3: return with(std::integral_constant<std::size_t, 3>());
    case 4: return with(std::integral_constant<std::size_t, 4>());
    case 5: return with(std::integral_constant<std::size_t, 5>());
    default: return with(length);
  }
}

double sum_of(const double* x, auto count) {
  double even = 0;
  double odd = 0;
  for (std::size_t i = 1; i < count; i += 2) {
    even += x[i - 1];
    odd += x[i];
  }
  return count % 2 == 0 ? even + odd : even + odd + x[count - 1];
}

double max_of(const double* x, auto count) {
  double largest = -graph::infinity;
  bool has_nan = false;
  for (std::size_t i = 0; i < count; ++i) {
    has_nan |= std::isnan(x[i]);
    largest = std::max(largest, x[i]);
  }
  return has_nan ? NAN : largest;
}

Step linear_scan_step(const Code& code, Expr node, Address offset, Address coefficients, Slot out) {
  return [=, size = node->size, recurrence = LinearRecurrence(node, code.kernels)](double* memory) {
    recurrence.solve({memory + out, size}, offset.in(memory), coefficients.in(memory));
  };
}

Step elimination_step(Code& code, Expr node, Address log_tables, Slot out) {
  const Slot scratch = code.reserve_array(Eliminator::scratch_size(*node->elimination));
  return [=, plan = node->elimination, kernels = &code.kernels](double* memory) {
    Eliminator eliminator(*plan, memory + scratch, *kernels);
    memory[out] = eliminator.sum(log_tables.in(memory));
    eliminator.marginals(memory + out + 1);
  };
}

Step rotation_step(Code& code, Expr node, Address x, Slot out) {
  const auto plan = node->rotations;
  if (node->op == Op::rotate) return [=](double* memory) { rotate(*plan, x.in(memory), memory + out); };
  if (node->op == Op::gaussian_integral)
    return [=](double* memory) { memory[out] = log_gaussian_integral(*plan, x.in(memory)); };
  const Slot scratch = code.reserve_array(plan->slots);
  return
      [=](double* memory) { gaussian_integral_slope(*plan, x.in(memory), memory + scratch, memory + out); };
}

/// Calls `each(out, a, b)` for the matrices of a batch.
Step batch_step(Expr node, Address a, Address b, Slot out, std::size_t batch, auto each) {
  const auto item_size = [](Expr x) { return rows_of(x) * columns_of(x); };
  return [=, out_size = item_size(node), a_size = item_size(node->args.front()),
          b_size = item_size(node->args.back())](double* memory) {
    for (std::size_t i = 0; i < batch; ++i) {
      each(memory, memory + out + i * out_size, a.in(memory) + i * a_size, b.in(memory) + i * b_size);
    }
  };
}

Step matrix_step(Code& code, Expr node, Address left, Address right, Slot result, std::size_t batch) {
  const Kernels* kernels = &code.kernels;
  const std::size_t n = rows_of(node);
  const std::size_t columns = columns_of(node);
  const bool transposed = node->transpose_left;
  const auto for_batch = [&](auto each) { return batch_step(node, left, right, result, batch, each); };
  if (node->op == Op::matmul) {
    const MatrixView a_view = matrix_view(nullptr, node->args[0], transposed);
    if (is_gram(node)) {
      return for_batch(
          [=, inner = product_size(node).inner, is_lower = transposed && is_lower_triangular(node->args[0])](
              double*, double* out, const double* a, const double*) {
            multiply_by_itself(*kernels, out, {a, a_view.column_step, a_view.row_step}, inner, n, is_lower);
          });
    }
    const MatrixView b_view = matrix_view(nullptr, node->args[1], node->transpose_right);
    return for_batch([=, size = product_size(node)](double*, double* out, const double* a, const double* b) {
      multiply_matrices(*kernels, out, {a, a_view.row_step, a_view.column_step},
                        {b, b_view.row_step, b_view.column_step}, size);
    });
  }
  if (node->op == Op::cholesky) {
    return for_batch(
        [=](double*, double* out, const double* a, const double*) { cholesky(*kernels, out, a, n); });
  }
  if (node->op == Op::solve_lower && is_lower_triangular(node)) {
    return for_batch([=](double*, double* out, const double* l, const double* b) {
      solve_lower_for_lower(*kernels, out, l, b, n);
    });
  }
  if (node->op == Op::solve_lower) {
    return for_batch([=](double*, double* out, const double* l, const double* b) {
      solve_lower(*kernels, out, l, transposed, b, n, columns);
    });
  }
  const Slot scratch = code.reserve(n * n);
  return for_batch([=](double* memory, double* out, const double* a, const double* b) {
    solve(*kernels, out, memory + scratch, a, b, n, columns);
  });
}

}  // namespace

std::size_t batch_size(Expr x) {
  std::size_t size = 1;
  for (std::size_t axis = 0; axis + 2 < x->shape.size(); ++axis) size *= x->shape[axis];
  return size;
}

ProductSize product_size(Expr matmul) {
  const Expr a = matmul->args[0];
  return {rows_of(matmul), matmul->transpose_left ? rows_of(a) : columns_of(a), columns_of(matmul)};
}

MatrixView matrix_view(const double* data, Expr operand, bool transposed) {
  const MatrixView view{data, columns_of(operand)};
  return transposed ? view.transposed() : view;
}

Step array_step(Code& code, Expr node, std::span<const Address> args, Slot out, std::size_t batch) {
  switch (node->op) {
    case Op::concat: return concat_step(node, args, out);
    case Op::lookup: return lookup_step(node, args[0], args[1], out);
    case Op::deposit: return deposit_step(node, args[0], args[1], out);
    case Op::sum_last: return row_step(node, args[0], out, [](auto x, auto n) { return sum_of(x, n); });
    case Op::max_last: return row_step(node, args[0], out, [](auto x, auto n) { return max_of(x, n); });
    case Op::linear_scan: return linear_scan_step(code, node, args[0], args[1], out);
    case Op::eliminate: return elimination_step(code, node, args[0], out);
    case Op::rotate:
    case Op::gaussian_integral:
    case Op::gaussian_slope: return rotation_step(code, node, args[0], out);
    case Op::matmul:
    case Op::cholesky:
    case Op::solve_lower:
    case Op::solve: return matrix_step(code, node, args.front(), args.back(), out, batch);
    default: fail_internal("an operation has no step on whole arrays");
  }
}

double operation_count(Expr node) {
  const auto size = static_cast<double>(node->size);
  const auto order = [&] { return static_cast<double>(rows_of(node)); };
  switch (node->op) {
    case Op::elementwise: return node->fn < math::Fn::exp && node->fn != math::Fn::pow ? size : 10 * size;
    case Op::scatter_add:
    case Op::deposit:
    case Op::sum_last:
    case Op::max_last: return size + static_cast<double>(node->args[0]->size);
    case Op::linear_scan: return size + 2 * static_cast<double>(node->positions->size());
    case Op::eliminate: return 10 * size + 8 * static_cast<double>(node->elimination->operations);
    // Rotations are not done a vector at a time, so each of their operations counts for several.
    case Op::rotate:
    case Op::gaussian_slope: return 6 * static_cast<double>(node->rotations->slots);
    case Op::gaussian_integral: return 10 * static_cast<double>(node->rotations->unknowns());
    case Op::matmul:
      if (is_gram(node) && node->transpose_left && is_lower_triangular(node->args[0]))
        return size * order() / 3;
      return (is_gram(node) ? 1 : 2) * size * static_cast<double>(product_size(node).inner);
    case Op::cholesky: return size * order() / 3;
    case Op::solve_lower: return size * order() / (is_lower_triangular(node) ? 3 : 1);
    case Op::solve: return 2 * order() * (size + static_cast<double>(node->args[0]->size) / 3);
    default: return size;
  }
}

}  // namespace bmi::exec
