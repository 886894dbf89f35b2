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

HWY_INLINE Vector inv_probit(Vector a, Vector ratio, Vector density) {
  const Vector tail = density * ratio;
  return only_if(a > all(-37), hn::IfThenElse(a < zeros(), tail, all(1) - tail));
}

HWY_INLINE Vector log_inv_probit(Vector a, Vector ratio, Vector density) {
  const Mask left = a < zeros();
  const Vector excess =
      hn::IfThenElse(left, hn::MulSub(ratio, all(normal_peak), all(1)), negate(density * ratio));
  return log1p(excess) + hn::IfThenElseZero(left, all(-0.5) * a * a);
}

HWY_INLINE Vector normal_hazard(Vector a, Vector ratio, Vector density) {
  const Mask left = a < zeros();
  return only_if(a < all(most_ordinary),
                 hn::IfThenElse(left, density, all(1)) /
                     hn::IfThenElse(left, hn::NegMulAdd(density, ratio, all(1)), ratio));
}

HWY_INLINE Vector erf(Vector a) {
  static constexpr auto series = [] {
    std::array<double, 20> c{};
    double term = 2 * std::numbers::inv_sqrtpi;
    for (std::size_t k = 0; k < c.size(); term /= -static_cast<double>(++k))
      c[k] = term / static_cast<double>(2 * k + 1);
    return economise<12>(c, 0, 1);
  }();
  const Vector z = all(std::numbers::sqrt2) * hn::Min(abs(a), all(7));
  const Vector far = hn::NegMulAdd(normal_density(z) + normal_density(z), mills_ratio(z), all(1));
  return hn::IfThenElse(abs(a) > all(1), hn::CopySign(far, a), a * polynomial(a * a, series));
}

/// The log mass of a skew normal below -distance, for a shape that is not negative. The quadrature is that of
/// the scalar meaning.
HWY_NOINLINE Vector log_short_skew_tail(Vector distance, Vector shape) {
  using Rule = math::TailRule;
  const Vector scale = sqrt(hn::MulAdd(shape, shape, all(1)));
  const Vector start = scale * distance;
  const Vector drop = all(math::negligible_log_drop);
  const Vector half = drop / (start + sqrt(hn::MulAdd(start, start, drop + drop)));
  const Vector slant = shape / scale;
  Vector sum = zeros();
  for (std::size_t i = 0; i < Rule::abscissa().size(); ++i) {
    for (const double side : {-1.0, 1.0}) {
      const Vector s = half * all(1 + side * Rule::abscissa()[i]);
      const Vector height = exp(s * hn::MulSub(s, all(-0.5), start)) * mills_ratio(slant * (start + s));
      sum = hn::MulAdd(all(Rule::weights()[i]), height, sum);
    }
  }
  return hn::MulAdd(all(-0.5) * start, start, log(sum * half * all(std::numbers::inv_pi) / scale));
}

HWY_NOINLINE Vector log_skew_normal_cdf(Vector z, Vector shape) {
  const Vector ln2 = all(std::numbers::ln2);
  const Mask is_right = z > zeros();
  const Vector short_tail = log_short_skew_tail(abs(z), abs(shape));
  // The densities at opposite shapes add up to twice the normal.
  const Vector both = ln2 + log_inv_probit(negate(abs(z)), mills_ratio(z), normal_density(z));
  const Vector long_tail = both + log1p(negate(exp(short_tail - both)));
  const Vector outer = hn::IfThenElse(hn::Xor(is_right, shape < zeros()), long_tail, short_tail);
  // Between -z and z the mass is the normal's, whatever the shape.
  const Vector from_inside = log(erf(z / all(std::numbers::sqrt2)) + exp(short_tail));
  const Vector right = hn::IfThenElse(outer < negate(ln2), log1p(negate(exp(outer))), from_inside);
  return only_if(abs(z) + abs(shape) < all(1e4), hn::IfThenElse(is_right, right, outer));
}
