// Block kernels that read or add at given positions.

// Plain loads beat the gather instructions on most processors.
void gather(double* out, const double* a, const double*, const double*, Rows rows, const Detail& detail) {
  const std::int32_t* positions = detail.positions + rows.first;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < rows.count; ++i) out[i] = a[positions[i]];
}

/// Where the run that holds row `i` of a block ends within it.
HWY_INLINE std::size_t run_end(std::size_t i, Rows rows, const Detail& detail) {
  return std::min<std::size_t>(detail.run_ends[rows.first + i] - rows.first, rows.count);
}

void gather_repeats(double* out, const double* a, const double*, const double*, Rows rows,
                    const Detail& detail) {
  for (std::size_t i = 0; i < rows.count;) {
    const std::size_t end = run_end(i, rows, detail);
    const Vector value = all(a[detail.positions[rows.first + i]]);
    for (; i < end; i += 2 * lanes) {
      store(value, out + i);
      store(value, out + i + lanes);
    }
    i = end;
  }
}

void gather_ranges(double* out, const double* a, const double*, const double*, Rows rows,
                   const Detail& detail) {
  for (std::size_t i = 0; i < rows.count;) {
    const std::size_t end = run_end(i, rows, detail);
    const double* source = a + detail.positions[rows.first + i];
    for (; i < end; i += 2 * lanes, source += 2 * lanes) {
      const Vector first = load(source);
      const Vector second = load(source + lanes);
      store(first, out + i);
      store(second, out + i + lanes);
    }
    i = end;
  }
}

BlockKernel gather_kernel(Pattern pattern) {
  return pattern == Pattern::none ? gather : pattern == Pattern::repeats ? gather_repeats : gather_ranges;
}

void scatter_add(double* out, const double* a, const double*, const double*, Rows rows,
                 const Detail& detail) {
  const std::int32_t* positions = detail.positions + rows.first;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < rows.count; ++i) out[positions[i]] += a[i];
}

void scatter_add_repeats(double* out, const double* a, const double*, const double*, Rows rows,
                         const Detail& detail) {
  for (std::size_t i = 0; i < rows.count;) {
    const std::size_t end = run_end(i, rows, detail);
    double& target = out[detail.positions[rows.first + i]];
    Vector sum = zeros();
    for (; i + lanes < end; i += lanes) sum += load(a + i);
    target += total(sum + first_lanes(load(a + i), end - i));
    i = end;
  }
}

void scatter_add_ranges(double* out, const double* a, const double*, const double*, Rows rows,
                        const Detail& detail) {
  for (std::size_t i = 0; i < rows.count;) {
    const std::size_t end = run_end(i, rows, detail);
    double* target = out + detail.positions[rows.first + i];
    for (; i + lanes < end; i += lanes, target += lanes) store(load(target) + load(a + i), target);
    store(load(target) + first_lanes(load(a + i), end - i), target);
    i = end;
  }
}

BlockKernel scatter_add_kernel(Pattern pattern) {
  return pattern == Pattern::none      ? scatter_add
         : pattern == Pattern::repeats ? scatter_add_repeats
                                       : scatter_add_ranges;
}
