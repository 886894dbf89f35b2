// Products of dense vectors and matrices. They stay within their arrays, so where a row is not a whole number
// of vectors, its last overlaps the one before.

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

template <std::size_t height>
HWY_INLINE void add_dots(double* out, double factor, MatrixView a, const double* x, std::size_t columns) {
  const std::size_t last = columns - lanes;
  const Mask overlap = hn::FirstN(tag, (lanes - columns % lanes) % lanes);
  Vector sums[height];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < height; ++i)
    sums[i] = hn::IfThenZeroElse(overlap, load(a.data + i * a.row_step + last) * load(x + last));
  for (std::size_t j = 0; j < last; j += lanes) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < height; ++i)
      sums[i] = hn::MulAdd(load(a.data + i * a.row_step + j), load(x + j), sums[i]);
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < height; ++i) out[i] += factor * total(sums[i]);
}

void add_row_dots(double* out, double factor, MatrixView a, const double* x, std::size_t rows,
                  std::size_t columns) {
  std::size_t i = 0;
  if (columns >= lanes) {
    for (; i + 4 <= rows; i += 4) add_dots<4>(out + i, factor, a.from(i, 0), x, columns);
  }
  for (; i < rows; ++i) out[i] += factor * dot(&a(i, 0), x, columns);
}

/// out = (out + factor a b) / divisor, for `height` rows, and columns that take `width` vectors and fill one.
template <std::size_t height, std::size_t width>
HWY_INLINE void add_tile(double* out, std::size_t out_row_step, double factor, MatrixView a, MatrixView b,
                         std::size_t inner, std::size_t columns, double divisor) {
  const auto start = [=](std::size_t v) { return v + 1 < width ? v * lanes : columns - lanes; };
  Vector sums[height * width];
#pragma GCC unroll 12
  for (std::size_t k = 0; k < height * width; ++k) sums[k] = zeros();
  for (std::size_t k = 0; k < inner; ++k) {
#pragma GCC unroll 12
    for (std::size_t at = 0; at < height * width; ++at)
      sums[at] =
          hn::MulAdd(all(a(at / width, k)), load(b.data + k * b.row_step + start(at % width)), sums[at]);
  }
#pragma GCC unroll 12
  for (std::size_t at = 0; at < height * width; ++at)
    sums[at] = hn::MulAdd(all(factor), sums[at], load(out + at / width * out_row_step + start(at % width)));
#pragma GCC unroll 12
  for (std::size_t at = 0; at < height * width; ++at)
    store(divisor == 1 ? sums[at] : sums[at] / all(divisor),
          out + at / width * out_row_step + start(at % width));
}

template <std::size_t width>
HWY_INLINE void with_width(std::size_t first, std::size_t count, auto visit) {
  if constexpr (width > 1) {
    if (count <= (width - 1) * lanes) return with_width<width - 1>(first, count, visit);
  }
  visit(first, count, std::integral_constant<std::size_t, width>());
}

/// Cuts `columns` into strips of at most `widest` vectors and at least one, and calls `visit(first, count,
/// width)` with the width as a constant.
template <std::size_t widest>
HWY_INLINE void for_strips(std::size_t columns, auto visit) {
  for (std::size_t j = 0, count = 0; j < columns; j += count) {
    const std::size_t left = columns - j;
    count = left <= widest * lanes ? left : std::min(widest, left / lanes - 1) * lanes;
    with_width<widest>(j, count, visit);
  }
}

void add_rows(double* out, double factor, MatrixView weights, MatrixView a, std::size_t rows,
              std::size_t columns, double divisor) {
  if (columns < lanes) {
    for (std::size_t j = 0; j < columns; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k < rows; ++k) sum += weights(0, k) * a(k, j);
      out[j] = (out[j] + factor * sum) / divisor;
    }
    return;
  }
  for_strips<6>(columns, [&](std::size_t j, std::size_t count, auto width) HWY_ATTR {
    add_tile<1, width>(out + j, 0, factor, weights, {a.data + j, a.row_step}, rows, count, divisor);
  });
}

void add_small_product(double* out, std::size_t out_row_step, double factor, MatrixView a, MatrixView b,
                       ProductSize size) {
  constexpr std::size_t height = 4;
  std::size_t i = 0;
  for (; i + height <= size.rows; i += height) {
    for_strips<3>(size.columns, [&](std::size_t j, std::size_t count, auto width) HWY_ATTR {
      add_tile<height, width>(out + i * out_row_step + j, out_row_step, factor, a.from(i, 0), b.from(0, j),
                              size.inner, count, 1);
    });
  }
  for (; i < size.rows; ++i)
    add_rows(out + i * out_row_step, factor, a.from(i, 0), b, size.inner, size.columns, 1);
}

void add_scaled(double* out, const double* left, const double* a, const double* right, std::size_t rows,
                std::size_t columns) {
  for (std::size_t i = 0; i < rows; ++i, out += columns, a += columns) {
    const double factor = left[i];
    std::size_t j = 0;
    for (; j + lanes <= columns; j += lanes)
      store(hn::MulAdd(load(a + j) * load(right + j), all(factor), load(out + j)), out + j);
    for (; j < columns; ++j) out[j] += a[j] * right[j] * factor;
  }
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
#pragma GCC unroll 2
  for (std::size_t k = 0; k < size.inner; ++k, a += patch_rows, b += patch_columns) {
    const Vector b_left = load(b);
    const Vector b_right = load(b + lanes);
#pragma GCC unroll 6
    for (std::size_t i = 0; i < patch_rows; ++i) {
      left[i] = hn::MulAdd(all(a[i]), b_left, left[i]);
      right[i] = hn::MulAdd(all(a[i]), b_right, right[i]);
    }
  }
  if (size.rows == patch_rows && size.columns == patch_columns) {
#pragma GCC unroll 6
    for (std::size_t i = 0; i < patch_rows; ++i, out += out_row_step) {
      store(load(out) + all(factor) * left[i], out);
      store(load(out + lanes) + all(factor) * right[i], out + lanes);
    }
    return;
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
