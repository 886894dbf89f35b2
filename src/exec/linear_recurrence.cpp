#include "exec/linear_recurrence.hpp"

#include <algorithm>
#include <cmath>

#include "exec/code.hpp"
#include "graph/build.hpp"

namespace bmi::exec {
namespace {

std::ptrdiff_t direction_of(const Positions& rows, const Positions& columns) {
  constexpr std::size_t long_chain = 32;
  if (rows.size() < long_chain) return 0;
  const std::int32_t direction = rows[0] > columns[0] ? 1 : -1;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (rows[k] != columns[k] + direction || (k > 0 && columns[k] != rows[k - 1])) return 0;
  }
  return direction;
}

}  // namespace

LinearRecurrence::LinearRecurrence(graph::Expr node, const Kernels& kernels)
    : rows_(node->positions),
      columns_(node->columns),
      kernels_(&kernels),
      direction_(direction_of(*rows_, *columns_)),
      has_one_coefficient_(node->args[1]->op == graph::Op::broadcast || graph::uniform_value(node->args[1])) {
}

void LinearRecurrence::solve(std::span<double> x, const double* offset, const double* coefficients) const {
  std::copy_n(offset, x.size(), x.data());
  if (direction_ != 0) {
    if (solve_chain(x.data(), coefficients)) return;
    std::copy_n(offset, x.size(), x.data());
  }
  apply_entries(x.data(), coefficients);
}

/// A chain waits on each product and sum in turn, so two steps are composed into one, which halves the wait.
/// False if anything was not finite, which then reaches the last element.
bool LinearRecurrence::solve_chain(double* x, const double* coefficients) const {
  const std::size_t count = rows_->size();
  const std::ptrdiff_t step = direction_;
  double* at = x + columns_->front();
  // The kernel takes powers of the coefficient, which must not underflow.
  if (has_one_coefficient_ && std::abs(*coefficients) > 1e-30)
    return std::isfinite(kernels_->follow_chain(at, step, *coefficients, count));
  double value = *at;
  for (std::size_t k = 0; k + 1 < count; k += 2, at += 2 * step) {
    const double first = coefficients[k];
    const double second = coefficients[k + 1];
    const double both = at[2 * step] + second * at[step];
    at[step] += first * value;
    at[2 * step] = value = both + second * first * value;
  }
  if (count % 2 == 1) value = at[step] += coefficients[count - 1] * value;
  return std::isfinite(value);
}

void LinearRecurrence::apply_entries(double* x, const double* coefficients) const {
  const std::int32_t* rows = rows_->data();
  const std::int32_t* columns = columns_->data();
  // The element written last stays in a register, since the next entry usually needs it.
  std::int32_t held = -1;
  double value = 0;
  for (std::size_t k = 0, count = rows_->size(); k < count; ++k) {
    const double term = chain_product(coefficients[k], columns[k] == held ? value : x[columns[k]]);
    value = (rows[k] == held ? value : x[rows[k]]) + term;
    held = rows[k];
    x[held] = value;
  }
}

}  // namespace bmi::exec
