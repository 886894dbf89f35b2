#include "exec/linear_algebra.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/spare_threads.hpp"

namespace bmi::exec {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Up to this many rows or columns, a factorisation or a solve uses plain loops.
constexpr std::size_t narrow = 8;

/// The general product. Spare threads take bands of a large one, which changes no element's arithmetic.
void add_large_product(const Kernels& kernels, double* out, std::size_t out_row_step, double factor,
                       MatrixView a, MatrixView b, ProductSize size) {
  constexpr std::size_t band = 120;
  constexpr std::size_t worth_sharing = 1'000'000;
  if (size.rows * size.inner * size.columns < worth_sharing)
    return kernels.add_product(out, out_row_step, factor, a, b, size);
  const auto add_band = [&](std::size_t k) {
    const std::size_t top = k * band;
    kernels.add_product(out + top * out_row_step, out_row_step, factor, a.from(top, 0), b,
                        {std::min(band, size.rows - top), size.inner, size.columns});
  };
  SpareThreads::share_out((size.rows + band - 1) / band, std::cref(add_band));
}

/// out += factor a b, by the loop that suits the sizes. Either step of each operand is 1.
void add_product(const Kernels& kernels, double* out, std::size_t out_row_step, double factor, MatrixView a,
                 MatrixView b, ProductSize size) {
  const auto [rows, inner, columns] = size;
  if (rows * inner * columns == 0) return;
  if (rows == 1 && columns > 1) {
    add_product(kernels, out, 1, factor, b.transposed(), a.transposed(), {columns, inner, 1});
  } else if (columns == 1 && inner >= narrow && a.column_step == 1 && b.row_step == 1) {
    for (std::size_t i = 0; i < rows; ++i)
      out[i * out_row_step] += factor * kernels.dot(&a(i, 0), b.data, inner);
  } else if (columns == 1 && rows >= narrow && a.row_step == 1 && out_row_step == 1) {
    for (std::size_t k = 0; k < inner; ++k) kernels.add_multiple(out, factor * b(k, 0), &a(0, k), rows);
  } else if (columns > 1 && rows * inner * columns > 128) {
    add_large_product(kernels, out, out_row_step, factor, a, b, size);
  } else {
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j) {
        double sum = 0;
        for (std::size_t k = 0; k < inner; ++k) sum += a(i, k) * b(k, j);
        out[i * out_row_step + j] += factor * sum;
      }
    }
  }
}

/// About half of `count`, in whole vectors.
std::size_t half_of(std::size_t count) { return (count / 2 + narrow - 1) / narrow * narrow; }

/// Factors the columns from `first` to `last`, from which those before have been eliminated. A pivot need
/// only be positive: any tolerance would make the answer depend on the units of the variables.
bool factor_columns(const Kernels& kernels, double* l, std::size_t n, std::size_t first, std::size_t last) {
  if (last - first > narrow) {
    // An update also fills the square above the diagonal, so it is kept narrow.
    const std::size_t middle =
        std::max(first + half_of(last - first), last - std::min<std::size_t>(last, 96));
    if (!factor_columns(kernels, l, n, first, middle)) return false;
    const MatrixView done{l + middle * n + first, n};
    add_product(kernels, l + middle * n + middle, n, -1, done, done.transposed(),
                {n - middle, middle - first, last - middle});
    return factor_columns(kernels, l, n, middle, last);
  }
  for (std::size_t j = first; j < last; ++j) {
    double* pivot_row = l + j * n;
    const auto reduced = [&](const double* row) {
      double value = row[j];
      for (std::size_t k = first; k < j; ++k) value -= row[k] * pivot_row[k];
      return value;
    };
    const double variance = reduced(pivot_row);
    if (!(variance > 0) || std::isinf(variance)) return false;
    const double pivot = pivot_row[j] = std::sqrt(variance);
    for (std::size_t i = j + 1; i < n; ++i) l[i * n + j] = reduced(l + i * n) / pivot;
  }
  return true;
}

enum class Triangle { lower, unit_lower, upper };

/// x = t⁻¹x, where `x` has `n` rows that are `x_row_step` apart.
void substitute(const Kernels& kernels, Triangle triangle, MatrixView t, double* x, std::size_t x_row_step,
                std::size_t n, std::size_t columns) {
  const bool upwards = triangle == Triangle::upper;
  if (n > narrow) {
    const std::size_t early_count = half_of(n);
    const std::size_t late_count = n - early_count;
    const std::size_t early = upwards ? late_count : 0;
    const std::size_t late = upwards ? 0 : early_count;
    substitute(kernels, triangle, t.from(early, early), x + early * x_row_step, x_row_step, early_count,
               columns);
    add_product(kernels, x + late * x_row_step, x_row_step, -1, t.from(late, early),
                {x + early * x_row_step, x_row_step}, {late_count, early_count, columns});
    substitute(kernels, triangle, t.from(late, late), x + late * x_row_step, x_row_step, late_count, columns);
    return;
  }
  for (std::size_t done = 0; done < n; ++done) {
    const std::size_t i = upwards ? n - 1 - done : done;
    const std::size_t first = upwards ? i + 1 : 0;
    const double pivot = triangle == Triangle::unit_lower ? 1 : t(i, i);
    double* row = x + i * x_row_step;
    if (columns >= narrow) {
      for (std::size_t k = first; k < first + done; ++k) {
        kernels.add_multiple(row, -t(i, k), x + k * x_row_step, columns);
      }
      for (std::size_t j = 0; j < columns; ++j) row[j] /= pivot;
      continue;
    }
    for (std::size_t j = 0; j < columns; ++j) {
      double value = row[j];
      for (std::size_t k = first; k < first + done; ++k) value -= t(i, k) * x[k * x_row_step + j];
      row[j] = value / pivot;
    }
  }
}

/// LU with partial pivoting, of the columns from `first` to `last`. The rows of `x` are swapped in step.
bool eliminate_columns(const Kernels& kernels, double* a, std::size_t n, std::size_t first, std::size_t last,
                       double* x, std::size_t x_columns) {
  if (last - first > narrow) {
    const std::size_t middle = first + half_of(last - first);
    if (!eliminate_columns(kernels, a, n, first, middle, x, x_columns)) return false;
    const MatrixView view{a, n};
    substitute(kernels, Triangle::unit_lower, view.from(first, first), a + first * n + middle, n,
               middle - first, last - middle);
    add_product(kernels, a + middle * n + middle, n, -1, view.from(middle, first), view.from(first, middle),
                {n - middle, middle - first, last - middle});
    return eliminate_columns(kernels, a, n, middle, last, x, x_columns);
  }
  for (std::size_t j = first; j < last; ++j) {
    std::size_t best = j;
    for (std::size_t i = j + 1; i < n; ++i) {
      if (std::abs(a[i * n + j]) > std::abs(a[best * n + j])) best = i;
    }
    const double pivot = a[best * n + j];
    if (!(std::abs(pivot) > 0)) return false;
    if (best != j) {
      std::swap_ranges(a + j * n, a + (j + 1) * n, a + best * n);
      std::swap_ranges(x + j * x_columns, x + (j + 1) * x_columns, x + best * x_columns);
    }
    for (std::size_t i = j + 1; i < n; ++i) {
      const double factor = a[i * n + j] /= pivot;
      for (std::size_t k = j + 1; k < last; ++k) a[i * n + k] -= factor * a[j * n + k];
    }
  }
  return true;
}

}  // namespace

void multiply_matrices(const Kernels& kernels, double* out, MatrixView a, MatrixView b, ProductSize size) {
  std::fill_n(out, size.rows * size.columns, 0.0);
  add_product(kernels, out, size.columns, 1, a, b, size);
}

void cholesky(const Kernels& kernels, double* out, const double* a, std::size_t n) {
  std::copy_n(a, n * n, out);
  if (!factor_columns(kernels, out, n, 0, n)) {
    std::fill_n(out, n * n, not_a_number);
    return;
  }
  for (std::size_t i = 0; i < n; ++i) std::fill(out + i * n + i + 1, out + (i + 1) * n, 0.0);
}

void solve_lower(const Kernels& kernels, double* out, const double* l, bool transposed, const double* b,
                 std::size_t n, std::size_t columns) {
  std::copy_n(b, n * columns, out);
  const MatrixView view{l, n};
  substitute(kernels, transposed ? Triangle::upper : Triangle::lower, transposed ? view.transposed() : view,
             out, columns, n, columns);
}

void solve(const Kernels& kernels, double* out, double* scratch, const double* a, const double* b,
           std::size_t n, std::size_t columns) {
  std::copy_n(a, n * n, scratch);
  std::copy_n(b, n * columns, out);
  if (!eliminate_columns(kernels, scratch, n, 0, n, out, columns)) {
    std::fill_n(out, n * columns, not_a_number);
    return;
  }
  substitute(kernels, Triangle::unit_lower, {scratch, n}, out, columns, n, columns);
  substitute(kernels, Triangle::upper, {scratch, n}, out, columns, n, columns);
}

}  // namespace bmi::exec
