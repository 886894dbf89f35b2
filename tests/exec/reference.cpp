#include "tests/exec/reference.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "exec/program.hpp"
#include "exec/simd/kernels.hpp"

namespace bmi::exec::testing {
namespace {

using graph::Expr;
using graph::Op;
using std::size_t;

double call(math::Fn fn, double a, double b) { return math::function(fn).apply(a, b, 0); }

/// One matrix of a batch.
struct Matrix {
  Matrix(Expr x, const Array& batch, size_t item, bool is_transposed = false)
      : rows(x->shape[x->shape.size() - 2]),
        columns(x->shape.back()),
        values(batch.data() + item * rows * columns),
        transposed(is_transposed) {
    if (transposed) std::swap(rows, columns);
  }
  double operator()(size_t i, size_t j) const { return values[transposed ? j * rows + i : i * columns + j]; }

  size_t rows, columns;
  const double* values;
  bool transposed;
};

void multiply(const Matrix& a, const Matrix& b, double* out) {
  for (size_t i = 0; i < a.rows; ++i) {
    for (size_t j = 0; j < b.columns; ++j) {
      for (size_t k = 0; k < a.columns; ++k) out[i * b.columns + j] += a(i, k) * b(k, j);
    }
  }
}

bool factor(const Matrix& a, double* l) {
  const size_t n = a.rows;
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j <= i; ++j) {
      double rest = a(i, j);
      for (size_t k = 0; k < j; ++k) rest -= l[i * n + k] * l[j * n + k];
      if (i == j && !(rest > 0)) return false;
      l[i * n + j] = i == j ? std::sqrt(rest) : rest / l[j * n + j];
    }
  }
  return true;
}

void substitute(const Matrix& t, const Matrix& b, double* x) {
  const size_t n = t.rows;
  const auto row = [&](size_t turn) { return t.transposed ? n - 1 - turn : turn; };
  for (size_t j = 0; j < b.columns; ++j) {
    for (size_t i = 0; i < n; ++i) {
      double rest = b(row(i), j);
      for (size_t k = 0; k < i; ++k) rest -= t(row(i), row(k)) * x[row(k) * b.columns + j];
      x[row(i) * b.columns + j] = rest / t(row(i), row(i));
    }
  }
}

bool gauss_jordan(const Matrix& a, const Matrix& b, double* x) {
  const size_t n = a.rows;
  std::vector<Array> rows(n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n + b.columns; ++j) rows[i].push_back(j < n ? a(i, j) : b(i, j - n));
  }
  for (size_t j = 0; j < n; ++j) {
    for (size_t i = j; i < n; ++i) {
      if (std::abs(rows[i][j]) > std::abs(rows[j][j])) std::swap(rows[i], rows[j]);
    }
    if (rows[j][j] == 0) return false;
    for (size_t i = 0; i < n; ++i) {
      const double ratio = i == j ? 0 : rows[i][j] / rows[j][j];
      for (size_t k = j; k < n + b.columns; ++k) rows[i][k] -= ratio * rows[j][k];
    }
  }
  for (size_t i = 0; i < n * b.columns; ++i) {
    x[i] = rows[i / b.columns][n + i % b.columns] / rows[i / b.columns][i / b.columns];
  }
  return true;
}

void matrix_op(Expr x, const Array& left, const Array& right, Array& out) {
  const size_t size = x->shape.back() * x->shape[x->shape.size() - 2];
  for (size_t item = 0; item * size < x->size; ++item) {
    const Matrix a(x->args.front(), left, item, x->transpose_left);
    const Matrix b(x->args.back(), right, item, x->transpose_right);
    double* result = &out[item * size];
    if (x->op == Op::matmul) multiply(a, b, result);
    if (x->op == Op::solve_lower) substitute(a, b, result);
    if ((x->op == Op::cholesky && !factor(a, result)) ||
        (x->op == Op::solve && !gauss_jordan(a, b, result))) {
      std::fill_n(result, size, NAN);
    }
  }
}

/// Each round settles at least one more element.
Array fixed_point(Expr x, Bindings& known) {
  Array carry(x->size);
  for (size_t round = 0; round < x->size; ++round) {
    Bindings inside{{x->body->carry, carry}};
    for (size_t k = 0; k < x->args.size(); ++k) inside[x->body->captures[k]] = reference(x->args[k], known);
    const Array& next = reference(x->body->step, inside);
    if (next == carry) break;
    carry = next;
  }
  return carry;
}

Array compute(Expr x, Bindings& known) {
  if (x->args.empty() && x->op != Op::scan) return x->values->copy();
  if (x->op == Op::scan) return fixed_point(x, known);
  const Array& a = reference(x->args.front(), known);
  const Array& b = reference(x->args[std::min<size_t>(1, x->args.size() - 1)], known);
  const Array& c = reference(x->args.back(), known);
  const auto at = [](const Array& array, size_t i) { return array[array.size() == 1 ? 0 : i]; };
  const auto within = [](double position, size_t size) { return position >= 0 && position < double(size); };
  Array out(x->size);
  switch (x->op) {
    case Op::elementwise:
      for (size_t i = 0; i < x->size; ++i) out[i] = math::function(x->fn).apply(at(a, i), at(b, i), at(c, i));
      break;
    case Op::broadcast: return Array(x->size, a[0]);
    case Op::reshape: return a;
    case Op::concat:
      out.clear();
      for (const Expr part : x->args) {
        for (const double value : reference(part, known)) out.push_back(value);
      }
      break;
    case Op::gather:
      for (size_t i = 0; i < x->size; ++i) out[i] = a[(*x->positions)[i]];
      break;
    case Op::scatter_add:
      for (size_t i = 0; i < a.size(); ++i) out[(*x->positions)[i]] += a[i];
      break;
    case Op::lookup:
      for (size_t i = 0; i < x->size; ++i) out[i] = within(b[i], a.size()) ? a[size_t(b[i])] : NAN;
      break;
    case Op::deposit:
      for (size_t i = 0; i < a.size(); ++i) {
        if (within(b[i], x->size)) out[size_t(b[i])] += a[i];
      }
      break;
    case Op::sum_last:
    case Op::max_last:
      if (x->op == Op::max_last) out.assign(x->size, -graph::infinity);
      for (size_t i = 0; i < a.size(); ++i) {
        double& result = out[i / x->args[0]->shape.back()];
        result = call(x->op == Op::max_last ? math::Fn::max : math::Fn::add, result, a[i]);
      }
      break;
    case Op::linear_scan:
      out = a;
      for (size_t k = 0; k < b.size(); ++k) {
        out[(*x->positions)[k]] += call(math::Fn::chain, b[k], out[(*x->columns)[k]]);
      }
      break;
    default: matrix_op(x, a, b, out);
  }
  return out;
}

void check_close(std::span<const double> found, const Array& expected, double tolerance) {
  REQUIRE(found.size() == expected.size());
  double scale = 1;
  for (const double value : expected) scale = std::isfinite(value) ? std::max(scale, std::abs(value)) : scale;
  for (size_t i = 0; i < found.size(); ++i) {
    if (found[i] == expected[i] || (std::isnan(found[i]) && std::isnan(expected[i]))) continue;
    if (std::abs(found[i] - expected[i]) <= tolerance * scale) continue;
    FAIL("element ", i, " of ", found.size(), " is ", found[i], " and should be ", expected[i]);
  }
}

}  // namespace

const Array& reference(Expr x, Bindings& known) {
  const auto found = known.find(x);
  if (found != known.end()) return found->second;
  Array value = compute(x, known);
  return known[x] = std::move(value);
}

Array random_array(Rng& rng, size_t size) {
  Array values(size);
  for (double& value : values) value = 2 * rng.uniform() - 1;
  return values;
}

Positions random_positions(Rng& rng, size_t count, size_t limit) {
  Positions positions(count);
  for (auto& position : positions) position = static_cast<std::int32_t>(rng() % limit);
  return positions;
}

Expr data(graph::Graph& graph, Shape shape, Array values) {
  return graph.data(std::move(shape), share(std::move(values)));
}

void check_program(const Bindings& inputs, const std::vector<Expr>& outputs, double tolerance) {
  std::vector<Expr> unknowns;
  for (const auto& input : inputs) unknowns.push_back(input.first);
  Bindings known = inputs;
  for (const Kernels& kernels : supported_kernels()) {
    CAPTURE(std::string(kernels.name));
    Machine machine(Program(unknowns, outputs, kernels));
    // A first run leaves NaNs wherever the second might wrongly look.
    for (size_t k = 0; k < unknowns.size(); ++k) std::ranges::fill(machine.input(k), NAN);
    machine.run();
    for (size_t k = 0; k < unknowns.size(); ++k)
      std::ranges::copy(inputs.at(unknowns[k]), machine.input(k).begin());
    machine.run();
    for (size_t output = 0; output < outputs.size(); ++output) {
      CAPTURE(output);
      check_close(machine.output(output), reference(outputs[output], known), tolerance);
    }
  }
}

}  // namespace bmi::exec::testing
