// Vectors with their derivatives in one direction, so that an algorithm written once gives both.

struct Dual {
  Vector value;
  Vector slope;
};

HWY_INLINE Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
HWY_INLINE Dual operator+(Dual a, Vector b) { return {a.value + b, a.slope}; }
HWY_INLINE Dual operator*(Dual a, Vector b) { return {a.value * b, a.slope * b}; }
HWY_INLINE Dual operator*(Dual a, Dual b) {
  return {a.value * b.value, hn::MulAdd(a.slope, b.value, a.value * b.slope)};
}

HWY_INLINE Vector product_plus(Vector a, Vector b, Vector c) { return hn::MulAdd(a, b, c); }
HWY_INLINE Dual product_plus(Dual a, Dual b, Dual c) {
  return {hn::MulAdd(a.value, b.value, c.value),
          hn::MulAdd(a.value, b.slope, hn::MulAdd(a.slope, b.value, c.slope))};
}

HWY_INLINE Vector reciprocal(Vector a) { return all(1) / a; }
HWY_INLINE Dual reciprocal(Dual a) {
  const Vector inverse = reciprocal(a.value);
  return {inverse, negate(a.slope) * inverse * inverse};
}

HWY_INLINE Vector choose(Mask first, Vector a, Vector b) { return hn::IfThenElse(first, a, b); }
HWY_INLINE Dual choose(Mask first, Dual a, Dual b) {
  return {choose(first, a.value, b.value), choose(first, a.slope, b.slope)};
}

HWY_INLINE Vector value_of(Vector a) { return a; }
HWY_INLINE Vector value_of(Dual a) { return a.value; }
HWY_INLINE Vector slope_of(Vector) { return zeros(); }
HWY_INLINE Vector slope_of(Dual a) { return a.slope; }

template <typename Number>
constexpr bool has_slope = std::is_same_v<Number, Dual>;

/// A `Dual`, or a `Vector` that drops the slope.
template <typename Number>
HWY_INLINE Number number(Vector value, Vector slope) {
  if constexpr (has_slope<Number>) {
    return {value, slope};
  } else {
    return value;
  }
}

/// Whether `change` and its slope are lost beside `size`. A NaN counts, so that it ends an iteration.
template <typename Number>
HWY_INLINE Mask is_negligible(Number change, Vector size) {
  return hn::Not(abs(value_of(change)) + abs(slope_of(change)) > all(math::epsilon / 4) * abs(size));
}
