// Products of matrices and vectors.

constexpr std::size_t tile_rows = 4 * lanes;
static_assert(tile_rows <= overrun);

HWY_INLINE Vector load(const std::int32_t* from) {
  return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::int32_t, Tag>(), from));
}

/// `x` times what 1 stands for in a column of tiles of `T`.
template <typename T>
HWY_INLINE double in_units(double x, std::size_t column, const Detail& detail) {
  return std::is_integral_v<T> ? x * detail.units[column] : x;
}

template <typename T>
const T* block_of_matrix(Rows rows, const Detail& detail) {
  return static_cast<const T*>(detail.matrix) + rows.first * detail.columns;
}

template <typename T>
void tiles_times_vector(double* out, const double* a, const double*, const double*, Rows rows,
                        const Detail& detail) {
  const std::size_t columns = detail.columns;
  const T* tile = block_of_matrix<T>(rows, detail);
  for (std::size_t i = 0; i < rows.count; i += tile_rows) {
    Vector s0 = zeros(), s1 = zeros(), s2 = zeros(), s3 = zeros();
    for (std::size_t j = 0; j < columns; ++j, tile += tile_rows) {
      const Vector factor = all(in_units<T>(a[j], j, detail));
      s0 = hn::MulAdd(load(tile), factor, s0);
      s1 = hn::MulAdd(load(tile + lanes), factor, s1);
      s2 = hn::MulAdd(load(tile + 2 * lanes), factor, s2);
      s3 = hn::MulAdd(load(tile + 3 * lanes), factor, s3);
    }
    store(s0, out + i);
    store(s1, out + i + lanes);
    store(s2, out + i + 2 * lanes);
    store(s3, out + i + 3 * lanes);
  }
}

/// Adds to `out` the dot products of `a` with `width` columns, from `first` on.
template <typename T, std::size_t width>
HWY_INLINE void add_column_dots(double* out, const double* a, std::size_t first, Rows rows,
                                const Detail& detail) {
  const std::size_t count = rows.count;
  const std::size_t tile_size = tile_rows * detail.columns;
  const T* tile = block_of_matrix<T>(rows, detail) + first * tile_rows;
  Vector sums[width];
#pragma GCC unroll 4
  for (std::size_t j = 0; j < width; ++j) sums[j] = zeros();
  for (std::size_t i = 0; i < count; i += tile_rows, tile += tile_size) {
    Vector x[4];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < 4; ++v) x[v] = load(a + i + v * lanes);
    if (i + tile_rows > count) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < 4; ++v) x[v] = first_lanes(x[v], count - std::min(count, i + v * lanes));
    }
#pragma GCC unroll 4
    for (std::size_t j = 0; j < width; ++j) {
      const T* column = tile + j * tile_rows;
      const Vector half = hn::MulAdd(load(column), x[0], load(column + lanes) * x[1]);
      sums[j] += hn::MulAdd(load(column + 2 * lanes), x[2], hn::MulAdd(load(column + 3 * lanes), x[3], half));
    }
  }
#pragma GCC unroll 4
  for (std::size_t j = 0; j < width; ++j) out[first + j] += in_units<T>(total(sums[j]), first + j, detail);
}

template <typename T>
void transposed_tiles_times_vector(double* out, const double* a, const double*, const double*, Rows rows,
                                   const Detail& detail) {
  std::size_t j = 0;
  for (; j + 4 <= detail.columns; j += 4) add_column_dots<T, 4>(out, a, j, rows, detail);
  for (; j < detail.columns; ++j) add_column_dots<T, 1>(out, a, j, rows, detail);
}

template <typename T>
constexpr MatrixKernels tile_kernels{tiles_times_vector<T>, transposed_tiles_times_vector<T>};

// A row-major matrix cannot be overrun, so the last vector of each row overlaps the one before it.

void rows_times_vector(double* out, const double* a, const double*, const double*, Rows rows,
                       const Detail& detail) {
  const std::size_t columns = detail.columns;
  const std::size_t last = columns - lanes;
  const Mask overlap = hn::FirstN(tag, (lanes - columns % lanes) % lanes);
  const Vector last_factors = hn::IfThenZeroElse(overlap, load(a + last));
  const double* row = block_of_matrix<double>(rows, detail);
  for (std::size_t i = 0; i < rows.count; ++i, row += columns) {
    Vector sum = hn::IfThenZeroElse(overlap, load(row + last)) * last_factors;
    for (std::size_t j = 0; j < last; j += lanes) sum = hn::MulAdd(load(row + j), load(a + j), sum);
    out[i] = total(sum);
  }
}

void transposed_rows_times_vector(double* out, const double* a, const double*, const double*, Rows rows,
                                  const Detail& detail) {
  const std::size_t columns = detail.columns;
  for (std::size_t j = 0; j < columns; j += lanes) {
    const std::size_t start = std::min(j, columns - lanes);
    const double* strip = block_of_matrix<double>(rows, detail) + start;
    const auto add_row = [&](std::size_t i, Vector sum) HWY_ATTR {
      return hn::MulAdd(load(strip + i * columns), all(a[i]), sum);
    };
    Vector s0 = zeros(), s1 = zeros(), s2 = zeros(), s3 = zeros();
    std::size_t i = 0;
    for (; i + 4 <= rows.count; i += 4) {
      s0 = add_row(i, s0);
      s1 = add_row(i + 1, s1);
      s2 = add_row(i + 2, s2);
      s3 = add_row(i + 3, s3);
    }
    for (; i < rows.count; ++i) s0 = add_row(i, s0);
    const Vector fresh = hn::IfThenZeroElse(hn::FirstN(tag, j - start), (s0 + s1) + (s2 + s3));
    store(load(out + start) + fresh, out + start);
  }
}

double dot(const double* a, const double* b, std::size_t count) {
  std::size_t i = count - count % lanes;
  double sum = accumulate<fused_multiply_add, 0>(a, b, i);
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

void add_multiple(double* out, double factor, const double* a, std::size_t count) {
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) store(load(out + i) + all(factor) * load(a + i), out + i);
  for (; i < count; ++i) out[i] += factor * a[i];
}

// The general product follows Goto and van de Geijn (2008): strips of both matrices are copied so as to stay
// in cache, and a patch of the result stays in registers.

constexpr std::size_t patch_rows = 6;
constexpr std::size_t patch_columns = 2 * lanes;
constexpr std::size_t strip_length = 128;
constexpr std::size_t panel_rows = 20 * patch_rows;

/// Copies the first `count` rows of `a`, column by column, with zeros to make up `height` rows.
template <std::size_t height>
HWY_INLINE void pack_strip(double* HWY_RESTRICT strip, MatrixView a, std::size_t count, std::size_t length) {
  if (count < height) {
    for (std::size_t k = 0; k < length; ++k) {
      for (std::size_t i = 0; i < height; ++i) strip[k * height + i] = i < count ? a(i, k) : 0;
    }
  } else if (a.row_step == 1) {
    for (std::size_t k = 0; k < length; ++k)
      hwy::CopyBytes<height * sizeof(double)>(&a(0, k), strip + k * height);
  } else {
    for (std::size_t k = 0; k < length; ++k) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < height; ++i) strip[k * height + i] = a(i, k);
    }
  }
}

HWY_NOINLINE void add_patch(double* out, std::size_t out_row_step, double factor, const double* a,
                            const double* b, ProductSize size) {
  Vector left[patch_rows];
  Vector right[patch_rows];
#pragma GCC unroll 6
  for (std::size_t i = 0; i < patch_rows; ++i) left[i] = right[i] = zeros();
  for (std::size_t k = 0; k < size.inner; ++k, a += patch_rows, b += patch_columns) {
    const Vector b_left = load(b);
    const Vector b_right = load(b + lanes);
#pragma GCC unroll 6
    for (std::size_t i = 0; i < patch_rows; ++i) {
      left[i] = hn::MulAdd(all(a[i]), b_left, left[i]);
      right[i] = hn::MulAdd(all(a[i]), b_right, right[i]);
    }
  }
  double patch[patch_rows][patch_columns];
#pragma GCC unroll 6
  for (std::size_t i = 0; i < patch_rows; ++i) {
    store(left[i], patch[i]);
    store(right[i], patch[i] + lanes);
  }
  for (std::size_t i = 0; i < size.rows; ++i)
    add_multiple(out + i * out_row_step, factor, patch[i], size.columns);
}

void add_product(double* out, std::size_t out_row_step, double factor, MatrixView a, MatrixView b,
                 ProductSize size) {
  HWY_ALIGN double panel[panel_rows * strip_length];
  HWY_ALIGN double strip[patch_columns * strip_length];
  for (std::size_t top = 0; top < size.rows; top += panel_rows) {
    const std::size_t height = std::min(panel_rows, size.rows - top);
    for (std::size_t k = 0; k < size.inner; k += strip_length) {
      const std::size_t length = std::min(strip_length, size.inner - k);
      for (std::size_t i = 0; i < height; i += patch_rows) {
        pack_strip<patch_rows>(panel + i * length, a.from(top + i, k), height - i, length);
      }
      for (std::size_t j = 0; j < size.columns; j += patch_columns) {
        const std::size_t width = std::min(patch_columns, size.columns - j);
        pack_strip<patch_columns>(strip, b.from(k, j).transposed(), width, length);
        for (std::size_t i = 0; i < height; i += patch_rows) {
          add_patch(out + (top + i) * out_row_step + j, out_row_step, factor, panel + i * length, strip,
                    {std::min(patch_rows, height - i), length, width});
        }
      }
    }
  }
}
