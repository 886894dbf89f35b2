// The elementwise functions on vectors.

// Exact functions: each is its scalar meaning, to the last bit.

HWY_INLINE Vector one_if(Mask holds) { return hn::IfThenElseZero(holds, all(1)); }
HWY_INLINE Vector one_unless(Mask holds) { return hn::IfThenZeroElse(holds, all(1)); }
HWY_INLINE Mask is_zero(Vector a) { return a == zeros(); }

HWY_INLINE Vector add(Vector a, Vector b) { return a + b; }
HWY_INLINE Vector subtract(Vector a, Vector b) { return a - b; }
HWY_INLINE Vector multiply(Vector a, Vector b) { return a * b; }
HWY_INLINE Vector divide(Vector a, Vector b) { return a / b; }
HWY_INLINE Vector frozen(Vector a) { return a; }
HWY_INLINE Vector negate(Vector a) { return hn::Neg(a); }
HWY_INLINE Vector square(Vector a) { return a * a; }
HWY_INLINE Vector sqrt(Vector a) { return hn::Sqrt(a); }
HWY_INLINE Vector abs(Vector a) { return hn::AndNot(all(-0.0), a); }
HWY_INLINE Vector less(Vector a, Vector b) { return one_if(a < b); }
HWY_INLINE Vector less_equal(Vector a, Vector b) { return one_if(a <= b); }
HWY_INLINE Vector equal(Vector a, Vector b) { return one_if(a == b); }
HWY_INLINE Vector not_equal(Vector a, Vector b) { return one_unless(a == b); }
HWY_INLINE Vector logical_and(Vector a, Vector b) { return one_unless(hn::Or(is_zero(a), is_zero(b))); }
HWY_INLINE Vector logical_or(Vector a, Vector b) { return one_unless(hn::And(is_zero(a), is_zero(b))); }
HWY_INLINE Vector logical_not(Vector a) { return one_if(is_zero(a)); }
HWY_INLINE Vector select(Vector a, Vector b, Vector c) { return hn::IfThenElse(is_zero(a), c, b); }
HWY_INLINE Vector chain(Vector a, Vector b) {
  return hn::IfThenZeroElse(hn::Or(is_zero(a), is_zero(b)), a * b);
}

// Partial functions: each is within a few ulp where it gives a number, and gives NaN to leave an element to
// the scalar meaning. So the edges of every domain are written once, and the common case has no branches.

HWY_INLINE Vector only_if(Mask ordinary, Vector value) {
  return hn::Or(value, hn::VecFromMask(tag, hn::Not(ordinary)));
}
HWY_INLINE Mask between(Vector a, double low, double high) { return hn::And(a >= all(low), a <= all(high)); }
HWY_INLINE Mask neither_is_nan(Vector a, Vector b) { return hn::And(a == a, b == b); }

HWY_INLINE Vector min(Vector a, Vector b) { return only_if(neither_is_nan(a, b), hn::Min(a, b)); }
HWY_INLINE Vector max(Vector a, Vector b) { return only_if(neither_is_nan(a, b), hn::Max(a, b)); }
HWY_INLINE Vector sign(Vector a) { return only_if(a == a, one_if(a > zeros()) - one_if(a < zeros())); }
HWY_INLINE Vector floor(Vector a) { return only_if(between(a, -0x1p31, 0x1p30), hn::Floor(a)); }
HWY_INLINE Vector ceil(Vector a) { return negate(floor(negate(a))); }

/// c[first] + c[first + step] x + c[first + 2 step] x² + ...
template <std::size_t first, std::size_t step, std::size_t n>
HWY_INLINE Vector horner(Vector x, const std::array<double, n>& c) {
  if constexpr (first + step >= n) {
    return all(c[first]);
  } else {
    return hn::MulAdd(horner<first + step, step>(x, c), x, all(c[first]));
  }
}

/// The even and the odd powers are summed apart, which halves the latency.
template <std::size_t n>
HWY_INLINE Vector polynomial(Vector x, const std::array<double, n>& c) {
  const Vector x2 = x * x;
  return hn::MulAdd(horner<1, 2>(x2, c), x, horner<0, 2>(x2, c));
}

/// A polynomial of `kept` terms that is nearly the best match to `c` on [low, high]. Each higher term is
/// cancelled by a multiple of a Chebyshev polynomial (Lanczos's economisation).
template <std::size_t kept, std::size_t n>
constexpr std::array<double, kept> economise(std::array<double, n> c, double low, double high) {
  std::array<std::array<double, n>, n> chebyshev{{{1}}};
  for (std::size_t k = 1; k < n; ++k) {
    for (std::size_t j = 0; j <= k; ++j) {
      const double times_x = j > 0 ? chebyshev[k - 1][j - 1] : 0;
      const double times_t = (2 * times_x - (low + high) * chebyshev[k - 1][j]) / (high - low);
      chebyshev[k][j] = k == 1 ? times_t : 2 * times_t - chebyshev[k - 2][j];
    }
  }
  for (std::size_t k = n; k-- > kept;) {
    for (std::size_t j = 0; j < k; ++j) c[j] -= c[k] / chebyshev[k][k] * chebyshev[k][j];
  }
  std::array<double, kept> result{};
  std::copy_n(c.begin(), kept, result.begin());
  return result;
}

// log 2 in two parts, the first so short that its product with any exponent is exact.
constexpr double ln2_high = 0x1.62e42fee00000p-1;
constexpr double ln2_low = 0x1.a39ef35793c76p-33;

/// exp(x) = scale (1 + excess), where the scale is a power of 2.
struct Exponential {
  Vector scale;
  Vector excess;
};

/// Of x + correction, for |x| <= 708.
template <typename... Correction>
HWY_INLINE Exponential exponential(Vector x, Correction... correction) {
  static constexpr auto series = [] {
    std::array<double, 15> c{};
    double factorial = 1;
    for (std::size_t k = 0; k < c.size(); ++k) c[k] = 1 / (factorial *= static_cast<double>(k + 2));
    return economise<10>(c, -0.3466, 0.3466);
  }();
  // Adding this rounds to a whole number, and leaves the biased exponent in the low bits.
  const Vector shifter = all(0x1.8p52 + 1023);
  const Vector shifted = hn::MulAdd(x, all(std::numbers::log2e), shifter);
  const Vector k = shifted - shifter;
  const Vector r = (hn::NegMulAdd(k, all(ln2_low), hn::NegMulAdd(k, all(ln2_high), x)) + ... + correction);
  return {from_bits(hn::ShiftLeft<52>(bits_of(shifted))), hn::MulAdd(r * r, polynomial(r, series), r)};
}

HWY_INLINE Mask is_moderate(Vector exponent) { return abs(exponent) <= all(708); }

HWY_INLINE Vector exp_of_moderate(Vector a) {
  const Exponential e = exponential(a);
  return hn::MulAdd(e.scale, e.excess, e.scale);
}

HWY_INLINE Vector exp(Vector a) {
  return hn::IfThenZeroElse(a < all(-746), only_if(is_moderate(a), exp_of_moderate(a)));
}

HWY_INLINE Vector expm1(Vector a) {
  const Exponential e = exponential(hn::Max(a, all(-50)));
  return only_if(a <= all(708), hn::MulAdd(e.scale, e.excess, e.scale - all(1)));
}

/// 2 atanh(s) / s - 2, for |s| <= 3 - 2√2. With s = (m - 1) / (m + 1), log(m) is 2 atanh(s).
HWY_INLINE Vector atanh_excess(Vector s) {
  static constexpr auto series = [] {
    std::array<double, 12> c{};
    for (std::size_t k = 0; k < c.size(); ++k) c[k] = 2 / static_cast<double>(2 * k + 3);
    return economise<7>(c, 0, 0.02944);
  }();
  const Vector z = s * s;
  return z * polynomial(z, series);
}

/// The power of 2 that brings a number into [√½, √2).
struct Binade {
  Vector exponent;
  Vector inverse;  ///< 2 to the power of -exponent.
};

constexpr double least_ordinary = 0x1p-1000;
constexpr double most_ordinary = 0x1p1000;

HWY_INLINE Binade binade(Vector x) {
  const Bits biased = hn::ShiftRight<52>(bits_of(x * all(std::numbers::sqrt2)));
  return {hn::Or(from_bits(biased), all(0x1p52)) - all(0x1p52 + 1023),
          from_bits(hn::ShiftLeft<52>(hn::Set(bits_tag, 2046) - biased))};
}

/// exponent log(2) + log(1 + f)
HWY_INLINE Vector reduced_log(Vector exponent, Vector f) {
  const Vector s = f / (f + all(2));
  const Vector low = hn::MulAdd(s, atanh_excess(s) - f, exponent * all(ln2_low));
  return hn::MulAdd(exponent, all(ln2_high), f + low);
}

HWY_INLINE Vector log(Vector a) {
  const Binade b = binade(a);
  return only_if(between(a, least_ordinary, most_ordinary),
                 reduced_log(b.exponent, hn::MulSub(a, b.inverse, all(1))));
}

HWY_INLINE Vector log1p(Vector a) {
  const Vector sum = a + all(1);
  const Binade b = binade(sum);
  return only_if(between(sum, least_ordinary, most_ordinary),
                 reduced_log(b.exponent, hn::MulAdd(a, b.inverse, b.inverse - all(1))));
}

/// log(1 + a) for a in [0, 1], which needs no look at the exponent.
HWY_INLINE Vector log1p_of_fraction(Vector a) {
  const Vector halved = one_if(a > all(std::numbers::sqrt2 - 1));
  const Vector s = (a - halved) / (a + (halved + all(2)));
  return hn::MulAdd(s, atanh_excess(s), hn::MulAdd(halved, all(std::numbers::ln2), s + s));
}

HWY_INLINE Vector softplus(Vector a, Vector decayed) {
  return hn::Max(a, zeros()) + log1p_of_fraction(decayed);
}

HWY_INLINE Vector inv_logit(Vector a, Vector decayed) {
  return hn::IfThenElse(a < zeros(), decayed, all(1)) / (decayed + all(1));
}

HWY_INLINE Vector log_add_exp(Vector a, Vector b, Vector decayed) {
  return hn::Max(a, b) + log1p_of_fraction(decayed);
}

HWY_INLINE Vector xlogy(Vector a, Vector b) {
  return hn::IfThenZeroElse(hn::And(is_zero(a), b >= zeros()), a * log(b));
}

/// For a caller that knows a - b better than it knows b. Where the two are close, log(a / b) is 2 atanh(v),
/// and the first term of that series cancels exactly (Loader 2000).
HWY_INLINE Vector deviance_given(Vector a, Vector b, Vector difference) {
  const Vector v = difference / (a + b);
  const Vector close = v * hn::MulAdd(a, atanh_excess(v), difference);
  const Vector value = hn::IfThenElse(abs(v) < all(0.17), close, hn::MulSub(a, log(a / b), difference));
  return only_if(hn::And(between(a, 0, 1e150), between(b, 1e-150, 1e150)),
                 hn::IfThenElse(is_zero(a), b, value));
}

HWY_INLINE Vector deviance(Vector a, Vector b) { return deviance_given(a, b, a - b); }

HWY_INLINE Vector logit(Vector a) {
  const Vector centred = hn::MulSub(a, all(2), all(1));
  return hn::CopySign(log1p(abs(centred) / hn::Min(a, all(1) - a)), centred);
}

HWY_INLINE Vector log1mexp(Vector a) {
  return negate(log1p(only_if(a < zeros(), all(1) / expm1(negate(a)))));
}

HWY_INLINE Vector log_diff_exp(Vector a, Vector b) { return a + log1mexp(b - a); }

/// exp(b log(a)), with the exponent in two parts. It needs a fused multiply-add for their exact products.
/// Powers of whole numbers are left to the scalar meaning, which gives whole numbers for them.
[[maybe_unused]] HWY_INLINE Vector pow(Vector a, Vector b) {
  const Binade reduction = binade(a);
  const Vector f = hn::MulSub(a, reduction.inverse, all(1));
  const Vector inverse = all(1) / (f + all(2));
  const Vector s = f * inverse;
  const Vector s_low = hn::NegMulAdd(s, f, f - (s + s)) * inverse;
  const Vector whole = reduction.exponent * all(ln2_high);
  const Vector high = whole + (s + s);
  const Vector series = hn::MulAdd(s, atanh_excess(s), hn::MulAdd(s * s, s_low + s_low, s_low + s_low));
  const Vector low = ((whole - high) + (s + s)) + hn::MulAdd(reduction.exponent, all(ln2_low), series);
  const Vector log_high = high + low;
  const Vector product = b * log_high;
  const Exponential e =
      exponential(product, hn::MulAdd(b, (high - log_high) + low, hn::MulSub(b, log_high, product)));
  const Mask ordinary = hn::And(between(a, least_ordinary, most_ordinary), abs(product) <= all(24));
  return only_if(hn::AndNot(hn::And(hn::Floor(a) == a, hn::Floor(b) == b), ordinary),
                 hn::MulAdd(e.scale, e.excess, e.scale));
}

HWY_INLINE Vector tanh(Vector a) {
  const Vector e = expm1(all(-2) * abs(a));
  return hn::CopySign(e / (e + all(2)), a);
}
