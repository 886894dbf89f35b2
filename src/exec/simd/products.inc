// Block kernels that multiply by a constant matrix.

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

void rows_times_vector(double* out, const double* a, const double*, const double*, Rows rows,
                       const Detail& detail) {
  std::fill_n(out, rows.count, 0.0);
  add_row_dots(out, 1, {block_of_matrix<double>(rows, detail), detail.columns}, a, rows.count,
               detail.columns);
}

void transposed_rows_times_vector(double* out, const double* a, const double*, const double*, Rows rows,
                                  const Detail& detail) {
  add_rows(out, 1, {a, 0}, {block_of_matrix<double>(rows, detail), detail.columns}, rows.count,
           detail.columns, 1);
}
