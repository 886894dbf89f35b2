// The standard normal distribution function and its relatives, as partial functions.

/// Φ(-|z|) / φ(z). The coefficients come from tests/reference/mills_ratio.py.
HWY_INLINE Vector mills_ratio(Vector z) {
  static constexpr std::array series{
      1.9280810471531575,     -1.66786659518896,     1.2415470615738775,      -0.7859110755465564,
      0.4136447157321585,     -0.17325473408686237,  0.05212550242204108,     -0.007503282824110726,
      -0.001999962068763271,  0.0013658591836822514, -0.00014883252059344195, -0.00012473575030704642,
      4.1812674011026156e-05, 9.975019887056722e-06, -6.940506858753588e-06,  -8.364769829555506e-07,
      1.0865133209531299e-06, 9.714014063729512e-08, -1.6895078588786814e-07, -1.7716963082651302e-08,
      2.3233082810126316e-08, 3.314020668482012e-09, -1.9658975117262993e-09, -3.5573872689803867e-10};
  const Vector inverse = all(1) / (abs(z) + all(5));
  return polynomial((abs(z) - all(5)) * inverse, series) * inverse;
}

constexpr double normal_peak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

HWY_INLINE Vector normal_density(Vector z) { return all(normal_peak) * exp(all(-0.5) * z * z); }

HWY_INLINE Vector inv_probit(Vector a) {
  const Vector tail = normal_density(a) * mills_ratio(a);
  return only_if(a > all(-37), hn::IfThenElse(a < zeros(), tail, all(1) - tail));
}

HWY_INLINE Vector log_inv_probit(Vector a) {
  const Mask left = a < zeros();
  const Vector ratio = mills_ratio(a);
  const Vector excess =
      hn::IfThenElse(left, hn::MulSub(ratio, all(normal_peak), all(1)), negate(normal_density(a) * ratio));
  return log1p(excess) + hn::IfThenElseZero(left, all(-0.5) * a * a);
}

HWY_INLINE Vector normal_hazard(Vector a) {
  const Mask left = a < zeros();
  const Vector ratio = mills_ratio(a);
  const Vector density = normal_density(a);
  return only_if(a < all(most_ordinary),
                 hn::IfThenElse(left, density, all(1)) /
                     hn::IfThenElse(left, hn::NegMulAdd(density, ratio, all(1)), ratio));
}
