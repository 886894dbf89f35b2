// Block kernels that add up rows. The order of the additions depends on the number of rows alone.

HWY_INLINE Vector fused_multiply_add(Vector a, Vector b, Vector c) { return hn::MulAdd(a, b, c); }
HWY_INLINE Vector add_first(Vector a, Vector, Vector c) { return a + c; }

/// Folds `count` pairs into a sum by `step`, in four strands that hide its latency.
template <auto step, ScalarMask scalars>
HWY_INLINE double accumulate(const double* a, const double* b, std::size_t count) {
  const Operand<scalars, 0> x(a);
  const Operand<scalars, 1> y(b);
  Vector s0 = zeros(), s1 = zeros(), s2 = zeros(), s3 = zeros();
  std::size_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    s0 = step(x[i], y[i], s0);
    s1 = step(x[i + lanes], y[i + lanes], s1);
    s2 = step(x[i + 2 * lanes], y[i + 2 * lanes], s2);
    s3 = step(x[i + 3 * lanes], y[i + 3 * lanes], s3);
  }
  for (; i + lanes <= count; i += lanes) s0 = step(x[i], y[i], s0);
  if (i < count) s1 = step(first_lanes(x[i], count - i), first_lanes(y[i], count - i), s1);
  return total((s0 + s1) + (s2 + s3));
}

void sum_block(double* out, const double* a, const double*, const double*, Rows rows, const Detail&) {
  *out += accumulate<add_first, 0>(a, a, rows.count);
}

template <bool chained, ScalarMask scalars>
void sum_of_products(double* out, const double* a, const double* b, const double*, Rows rows, const Detail&) {
  double sum = accumulate<fused_multiply_add, scalars>(a, b, rows.count);
  // A chain differs from a product only where that is NaN.
  if (chained && std::isnan(sum)) {
    sum = accumulate<multiply_add<chain, Accumulation::product_plus_c>, scalars>(a, b, rows.count);
  }
  *out += sum;
}

BlockKernel sum_of_products_kernel(Fn product, ScalarMask scalars) {
  if (product == Fn::chain) return scalars == 0 ? sum_of_products<true, 0> : sum_of_products<true, 2>;
  return scalars == 0 ? sum_of_products<false, 0> : sum_of_products<false, 2>;
}

/// (1 + p)(1 + q) - 1
HWY_INLINE Vector compound(Vector p, Vector q) { return hn::MulAdd(p, q, p + q); }

/// One log serves for the product of up to eight vectors, where none is below `least`, so that the product
/// neither underflows nor cancels. One that overflows gives NaN, and leaves the block to the scalar meaning.
template <auto f, auto combine>
HWY_INLINE double grouped_logs(const double* a, double neutral, double least, Rows rows,
                               const Detail& detail) {
  Vector sum = zeros();
  std::size_t i = 0;
  for (; i + 8 * lanes <= rows.count; i += 8 * lanes) {
    Vector products[4];
    Vector lowest = all(1);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 4; ++k) {
      const Vector first = load(a + i + 2 * k * lanes);
      const Vector second = load(a + i + (2 * k + 1) * lanes);
      products[k] = combine(first, second);
      lowest = hn::Min(lowest, hn::Min(first, second));
    }
    if (!hn::AllTrue(tag, lowest >= all(least))) break;
    sum += f(combine(combine(products[0], products[1]), combine(products[2], products[3])));
  }
  if (rows.count - i < 8 * lanes) {
    Vector product = all(neutral);
    Vector lowest = all(1);
    for (std::size_t k = i; k < rows.count; k += lanes) {
      const Vector next = hn::IfThenElse(hn::FirstN(tag, rows.count - k), load(a + k), all(neutral));
      product = combine(product, next);
      lowest = hn::Min(lowest, next);
    }
    if (i < rows.count && hn::AllTrue(tag, lowest >= all(least))) {
      sum += f(product);
      i = rows.count;
    }
  }
  for (; i < rows.count; i += lanes) sum += first_lanes(f(load(a + i)), rows.count - i);
  double result = total(sum);
  if (std::isnan(result)) {
    result = 0;
    for (i = 0; i < rows.count; ++i) result += detail.meaning(a[i], 0, 0);
  }
  return result;
}

template <Fn fn>
void sum_of_logs(double* out, const double* a, const double*, const double*, Rows rows,
                 const Detail& detail) {
  *out += fn == Fn::log ? grouped_logs<log, multiply>(a, 1, 1e-35, rows, detail)
                        : grouped_logs<log1p, compound>(a, 0, 0, rows, detail);
}

BlockKernel sum_of_logs_kernel(Fn fn) {
  return fn == Fn::log ? sum_of_logs<Fn::log> : sum_of_logs<Fn::log1p>;
}

/// The logs of 1 + decay add up to the log of their product, so a block needs only one. The product is held
/// less 1, which keeps the digits of tiny terms, and a block is too short for it to overflow.
template <ScalarMask scalars>
void sum_of_log_add_exp(double* out, const double* a, const double* b, const double* decayed, Rows rows,
                        const Detail& detail) {
  static_assert(longest_block < std::numeric_limits<double>::max_exponent);
  const Operand<scalars, 1> y(b);
  const auto greater = [&](std::size_t i) HWY_ATTR { return hn::Max(load(a + i), y[i]); };
  Vector leading = zeros();
  Vector excess = zeros();
  std::size_t i = 0;
  for (; i + 2 * lanes <= rows.count; i += 2 * lanes) {
    leading += greater(i) + greater(i + lanes);
    excess = compound(excess, compound(load(decayed + i), load(decayed + i + lanes)));
  }
  for (; i < rows.count; i += lanes) {
    leading += first_lanes(greater(i), rows.count - i);
    excess = compound(excess, first_lanes(load(decayed + i), rows.count - i));
  }
  double sum = total(leading + log1p(excess));
  if (std::isnan(sum)) {
    sum = 0;
    for (i = 0; i < rows.count; ++i) sum += detail.meaning(a[i], b[scalars == 0 ? i : 0], 0);
  }
  *out += sum;
}

BlockKernel sum_of_log_add_exp_kernel(ScalarMask scalars) {
  return scalars == 0 ? sum_of_log_add_exp<0> : sum_of_log_add_exp<2>;
}
