#include "exec/linear_algebra.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/spare_threads.hpp"

namespace bmi::exec {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Up to this many rows or columns, a factorisation or a solve uses plain loops.
constexpr std::size_t narrow = 8;

/// Up to this many rows, a block of a factorisation or a solve is done a row at a time.
constexpr std::size_t shallow = 16;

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

/// Whether the right factor stays in the fastest cache as it is, or either factor is read only a few times.
bool is_not_worth_copying(ProductSize size) {
  return size.inner * size.columns <= 4096 || std::min({size.rows, size.inner, size.columns}) <= narrow;
}

/// out += factor a b, by the loop that suits the sizes. Either step of each operand is 1.
void add_product(const Kernels& kernels, double* out, std::size_t out_row_step, double factor, MatrixView a,
                 MatrixView b, ProductSize size) {
  const auto [rows, inner, columns] = size;
  if (rows * inner * columns == 0) return;
  if (rows == 1 && columns > 1) {
    add_product(kernels, out, 1, factor, b.transposed(), a.transposed(), {columns, inner, 1});
  } else if (columns == 1 && inner >= narrow && a.column_step == 1 && b.row_step == 1 && out_row_step == 1) {
    kernels.add_row_dots(out, factor, a, b.data, rows, inner);
  } else if (columns == 1 && rows >= narrow && a.row_step == 1 && out_row_step == 1) {
    for (std::size_t k = 0; k < inner; k += shallow) {
      kernels.add_rows(out, factor, b.from(k, 0).transposed(), a.from(0, k).transposed(),
                       std::min(shallow, inner - k), rows, 1);
    }
  } else if (columns >= kernels.lanes && columns > 1 && b.column_step == 1 && is_not_worth_copying(size)) {
    kernels.add_small_product(out, out_row_step, factor, a, b, size);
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

/// Into how wide bands a triangle is cut, of which each wastes the work on one corner.
std::size_t band_of(std::size_t n) { return std::clamp<std::size_t>(n / 96 * 24, 24, 120); }

/// Calls `visit(i, j)` for every j <= i < n, in tiles that keep a matrix and its transpose in cache.
void for_lower_triangle(std::size_t n, auto visit) {
  for (std::size_t left = 0; left < n; left += shallow) {
    for (std::size_t i = left; i < n; ++i) {
      for (std::size_t j = left, end = std::min(left + shallow, i + 1); j < end; ++j) visit(i, j);
    }
  }
}

/// Finds rows `first` to `last` of the upper factor, once those before have been eliminated from them. A
/// pivot need only be positive: any tolerance would make the answer depend on the units of the variables.
bool factor_rows(const Kernels& kernels, double* u, std::size_t n, std::size_t first, std::size_t last) {
  const MatrixView done{u + first * n, n};
  if (last - first > shallow) {
    // An update also fills the square below the diagonal, so it is kept shallow.
    const std::size_t middle =
        std::max(first + half_of(last - first), last - std::min<std::size_t>(last, 120));
    if (!factor_rows(kernels, u, n, first, middle)) return false;
    add_product(kernels, u + middle * n + middle, n, -1, done.from(0, middle).transposed(),
                done.from(0, middle), {last - middle, middle - first, n - middle});
    return factor_rows(kernels, u, n, middle, last);
  }
  for (std::size_t j = first; j < last; ++j) {
    double* diagonal = u + j * n + j;
    double variance = *diagonal;
    for (std::size_t k = 0; k < j - first; ++k) variance -= done(k, j) * done(k, j);
    if (!(variance > 0) || std::isinf(variance)) return false;
    *diagonal = std::sqrt(variance);
    kernels.add_rows(diagonal + 1, -1, done.from(0, j).transposed(), {done.data + j + 1, n}, j - first,
                     n - j - 1, *diagonal);
  }
  return true;
}

enum class Triangle { lower, unit_lower, upper };

/// x = t⁻¹x, where `x` has `n` rows that are `x_row_step` apart.
void substitute(const Kernels& kernels, Triangle triangle, MatrixView t, double* x, std::size_t x_row_step,
                std::size_t n, std::size_t columns) {
  const bool upwards = triangle == Triangle::upper;
  if (n > shallow) {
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
      kernels.add_rows(row, -1, {t.data + i * t.row_step + first * t.column_step, 0, t.column_step},
                       {x + first * x_row_step, x_row_step}, done, columns, pivot);
      continue;
    }
    for (std::size_t j = 0; j < columns; ++j) {
      double value = row[j];
      // The row found last comes last, so that the rest of the sum need not wait for it.
      for (std::size_t age = 0; age < done; ++age) {
        const std::size_t k = upwards ? n - 1 - age : age;
        value -= t(i, k) * x[k * x_row_step + j];
      }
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

void multiply_by_itself(const Kernels& kernels, double* out, MatrixView a, std::size_t inner, std::size_t n,
                        bool is_lower) {
  if (inner <= narrow || n <= 2 * narrow)
    return multiply_matrices(kernels, out, a.transposed(), a, {n, inner, n});
  std::fill_n(out, n * n, 0.0);
  const std::size_t band = band_of(n);
  for (std::size_t top = 0; top < n; top += band) {
    const std::size_t height = std::min(band, n - top);
    const std::size_t skipped = is_lower ? top : 0;
    add_product(kernels, out + top * n, n, 1, a.from(skipped, top).transposed(), a.from(skipped, 0),
                {height, inner - skipped, top + height});
  }
  for_lower_triangle(n, [=](std::size_t i, std::size_t j) { out[j * n + i] = out[i * n + j]; });
}

// The transpose is factored, since its rows run the way that vectors do.
void cholesky(const Kernels& kernels, double* out, const double* a, std::size_t n) {
  for_lower_triangle(n, [=](std::size_t i, std::size_t j) {
    out[i * n + j] = 0;
    out[j * n + i] = a[i * n + j];
  });
  if (!factor_rows(kernels, out, n, 0, n)) {
    std::fill_n(out, n * n, not_a_number);
    return;
  }
  for_lower_triangle(
      n, [=](std::size_t i, std::size_t j) { out[i * n + j] = std::exchange(out[j * n + i], 0); });
}

void solve_lower_for_lower(const Kernels& kernels, double* out, const double* l, const double* b,
                           std::size_t n) {
  std::copy_n(b, n * n, out);
  const std::size_t band = band_of(n);
  for (std::size_t left = 0; left < n; left += band) {
    substitute(kernels, Triangle::lower, MatrixView{l, n}.from(left, left), out + left * n + left, n,
               n - left, std::min(band, n - left));
  }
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
