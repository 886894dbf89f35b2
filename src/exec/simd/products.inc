// Products of matrices and vectors.

constexpr std::size_t tile_rows = 4 * lanes;
static_assert(tile_rows <= overrun);

void tiles_times_vector(double* out, const double* a, const double*, const double*, Rows rows,
                        const Detail& detail) {
  const std::size_t columns = detail.columns;
  const double* tile = detail.tiles + rows.first * columns;
  for (std::size_t i = 0; i < rows.count; i += tile_rows) {
    Vector s0 = zeros(), s1 = zeros(), s2 = zeros(), s3 = zeros();
    for (std::size_t j = 0; j < columns; ++j, tile += tile_rows) {
      const Vector factor = all(a[j]);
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

/// Adds to `out` the dot products of `a` with `width` neighbouring columns.
template <std::size_t width>
HWY_INLINE void add_column_dots(double* out, const double* a, std::size_t count, const double* tile,
                                std::size_t tile_size) {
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
      const double* column = tile + j * tile_rows;
      const Vector half = hn::MulAdd(load(column), x[0], load(column + lanes) * x[1]);
      sums[j] += hn::MulAdd(load(column + 2 * lanes), x[2], hn::MulAdd(load(column + 3 * lanes), x[3], half));
    }
  }
#pragma GCC unroll 4
  for (std::size_t j = 0; j < width; ++j) out[j] += total(sums[j]);
}

void transposed_tiles_times_vector(double* out, const double* a, const double*, const double*, Rows rows,
                                   const Detail& detail) {
  const std::size_t columns = detail.columns;
  const std::size_t tile_size = tile_rows * columns;
  const double* tiles = detail.tiles + rows.first * columns;
  std::size_t j = 0;
  for (; j + 4 <= columns; j += 4)
    add_column_dots<4>(out + j, a, rows.count, tiles + j * tile_rows, tile_size);
  for (; j < columns; ++j) add_column_dots<1>(out + j, a, rows.count, tiles + j * tile_rows, tile_size);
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
