// The von Mises distribution function, by the quadrature of its scalar meaning, as partial functions.

/// 1 - cos(angle), without cancelling.
HWY_INLINE Vector versine(Vector angle) { return all(2) * square(sin(all(0.5) * angle)); }

/// The integrals of exp(-kappa v) and of v times that, for v the versine, from a distance to π.
struct ArcIntegrals {
  Vector mass;
  Vector moment;
};

HWY_NOINLINE ArcIntegrals arc_integrals(Vector distance, Vector kappa) {
  using Rule = math::TailRule;
  const Vector last = hn::Min(all(2), versine(distance) + all(math::negligible_log_drop) / kappa);
  const Vector half = asin(sqrt(all(0.5) * last)) - all(0.5) * distance;
  ArcIntegrals sums{zeros(), zeros()};
  for (std::size_t i = 0; i < Rule::abscissa().size(); ++i) {
    for (const double side : {-1.0, 1.0}) {
      const Vector v = versine(hn::MulAdd(half, all(1 + side * Rule::abscissa()[i]), distance));
      const Vector height = all(Rule::weights()[i]) * exp(negate(kappa) * v);
      sums = {sums.mass + height, hn::MulAdd(v, height, sums.moment)};
    }
  }
  const Mask ordinary = hn::And(between(distance, 1e-3, std::numbers::pi - 1e-3), between(kappa, 0, 1e4));
  return {only_if(ordinary, half * sums.mass), half * sums.moment};
}

/// For one kappa, whose normalising constant is found once.
template <bool slope>
HWY_INLINE Vector von_mises_cdf(Vector angle, double kappa, double peak, double mean_versine) {
  const ArcIntegrals arc = arc_integrals(abs(angle), all(kappa));
  const Vector tail = all(peak) * (slope ? hn::MulSub(all(mean_versine), arc.mass, arc.moment) : arc.mass);
  return hn::IfThenElse(angle < zeros(), tail, all(slope ? 0 : 1) - tail);
}
