// The circular functions and their inverses, as partial functions.

/// sin(a + quarters π / 2), for no quarters or one.
template <int quarters>
HWY_INLINE Vector shifted_sine(Vector a) {
  static constexpr auto series = [] {
    std::array<double, 13> c{};
    double term = 1;
    for (std::size_t k = 0; k < c.size(); ++k) c[k] = term /= -static_cast<double>((2 * k + 2) * (2 * k + 3));
    return economise<8>(c, 0, 2.4675);
  }();
  // Adding this rounds to a whole number, and leaves its parity in the lowest bit.
  const Vector shifter = all(0x1.8p52);
  const Vector shifted = hn::MulAdd(a, all(std::numbers::inv_pi), all(0.5 * quarters)) + shifter;
  const Vector half_turns = (shifted - shifter) - all(0.5 * quarters);
  // π in three parts, the first two so short that their products with any of those are exact.
  Vector r = a;
  for (const double part : {0x1.921fb544p1, 0x1.0b4611a6p-33, 0x1.3198a2e037073p-68})
    r = hn::NegMulAdd(half_turns, all(part), r);
  const Vector value = hn::MulAdd(r * r * r, polynomial(r * r, series), r);
  return only_if(hn::And(abs(a) <= all(1e5), abs(r) >= all(1e-15) * abs(a)),
                 hn::Xor(value, from_bits(hn::ShiftLeft<63>(bits_of(shifted)))));
}

HWY_INLINE Vector sin(Vector a) { return shifted_sine<0>(a); }
HWY_INLINE Vector cos(Vector a) { return shifted_sine<1>(a); }
HWY_INLINE Vector tan(Vector a) { return sin(a) / cos(a); }

HWY_INLINE Vector atan2(Vector y, Vector x) {
  static constexpr auto series = [] {
    std::array<double, 22> c{};
    for (std::size_t k = 0; k < c.size(); ++k) c[k] = (k % 2 == 0 ? -1 : 1) / static_cast<double>(2 * k + 3);
    return economise<11>(c, 0, 0.1716);
  }();
  constexpr double pi = std::numbers::pi;
  // The angle from the nearer axis, which past π / 8 is measured from the diagonal.
  const Vector small = hn::Min(abs(x), abs(y));
  const Vector large = hn::Max(abs(x), abs(y));
  const Mask is_wide = small > all(std::numbers::sqrt2 - 1) * large;
  const Vector t =
      (small - hn::IfThenElseZero(is_wide, large)) / (large + hn::IfThenElseZero(is_wide, small));
  Vector angle =
      hn::MulAdd(t * t * t, polynomial(t * t, series), t) + hn::IfThenElseZero(is_wide, all(pi / 4));
  angle = hn::IfThenElse(abs(y) > abs(x), all(pi / 2) - angle, angle);
  angle = hn::IfThenElse(x < zeros(), all(pi) - angle, angle);
  return only_if(between(abs(x) + abs(y), least_ordinary, most_ordinary), hn::CopySign(angle, y));
}

HWY_INLINE Vector other_leg(Vector a) { return sqrt((all(1) - a) * (all(1) + a)); }

HWY_INLINE Vector atan(Vector a) { return atan2(a, all(1)); }
HWY_INLINE Vector asin(Vector a) { return atan2(a, other_leg(a)); }
HWY_INLINE Vector acos(Vector a) { return atan2(other_leg(a), a); }
