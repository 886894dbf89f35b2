// The incomplete gamma and beta functions, each with its derivatives from the same series or continued
// fraction. They are partial: the scalar meanings keep the edges, and shapes that are tiny or huge. A lane
// that has converged stands still, so no result depends on its neighbours.

/// Past this, the series and the fractions are slow near the mean.
constexpr double largest_shape = 1000;

/// More terms than any of them needs below that shape.
constexpr int most_terms = 400;

/// The tail that is found directly, of a density on the scale of log(x) or logit(x).
struct Tail {
  Mask is_upper;
  Vector log_mass;
  Vector hazard;       ///< The density of x itself, over the mass.
  Vector shape_slope;  ///< Of the log mass.
};

/// The hazard on that scale, and the derivative of its log in a shape.
struct Hazard {
  Vector value;
  Vector log_slope;
};

template <typename Number>
HWY_INLINE Hazard hazard_of(Number numerator, Number denominator) {
  const Vector inverse = reciprocal(value_of(denominator));
  return {value_of(numerator) * inverse,
          slope_of(numerator) / value_of(numerator) - slope_of(denominator) * inverse};
}

template <typename Number>
struct Term {
  Number numerator;
  Number denominator;
};

template <typename Number>
HWY_INLINE void advance(Number& latest, Number& earlier, const Term<Number>& term) {
  const Number next = product_plus(term.denominator, latest, term.numerator * earlier);
  earlier = latest;
  latest = next;
}

/// first + a₁ / (b₁ + a₂ / (b₂ + ...)) in the `wanted` lanes, where `terms(n)` is the pair aₙ, bₙ. Wallis's
/// recurrence needs no division, and the product of the aₙ gives the gap between its last two convergents.
template <typename Number>
HWY_INLINE Hazard continued_fraction(Mask wanted, Number first, auto terms) {
  const Number zero = number<Number>(zeros(), zeros());
  const Number one = zero + all(1);
  Number top = first, earlier_top = one, bottom = one, earlier_bottom = zero, gap = one;
  Number numerator = zero, denominator = zero;
  for (int n = 1; n < most_terms && !hn::AllFalse(tag, wanted);) {
#pragma GCC unroll 1
    for (const int end = n + 4; n < end; ++n) {
      const Term<Number> term = terms(all(n));
      advance(top, earlier_top, term);
      advance(bottom, earlier_bottom, term);
      gap = gap * term.numerator;
    }
    const Mask ends = hn::And(wanted, is_negligible(gap, value_of(top) * value_of(earlier_bottom)));
    numerator = choose(ends, top, numerator);
    denominator = choose(ends, bottom, denominator);
    wanted = hn::AndNot(ends, wanted);
    const Vector scale = binade(abs(value_of(top))).inverse;
    top = top * scale;
    earlier_top = earlier_top * scale;
    bottom = bottom * scale;
    earlier_bottom = earlier_bottom * scale;
    gap = gap * hn::IfThenElseZero(wanted, scale * scale);
  }
  return hazard_of(numerator, denominator);
}

/// DLMF 8.7.1, for the lower tail.
template <typename Number>
HWY_INLINE Hazard gamma_series(Mask wanted, Number a, Vector x) {
  Number term = number<Number>(one_if(wanted), zeros());
  Number sum = term;
  for (int n = 1; n < most_terms && !hn::AllFalse(tag, wanted);) {
    for (const int end = n + 4; n < end; ++n) {
      term = term * (reciprocal(a + all(n)) * x);
      sum = sum + term;
    }
    wanted = hn::AndNot(is_negligible(term, value_of(sum)), wanted);
    term = term * one_if(wanted);
  }
  return hazard_of(a, sum);
}

/// Legendre's continued fraction, for the upper tail.
template <typename Number>
HWY_INLINE Hazard gamma_fraction(Mask wanted, Number a, Vector x) {
  const Number first = number<Number>(x - value_of(a) + all(1), all(-1));
  return continued_fraction(
      wanted, first, [&](Vector n) HWY_ATTR { return Term<Number>{(a + negate(n)) * n, first + (n + n)}; });
}

/// What the gamma density needs of its shape alone.
struct GammaShape {
  Vector value;
  Vector log_constant;  ///< For the saddle-point form, from `stirling_start` on.
  Vector digamma;
};

HWY_NOINLINE GammaShape gamma_shape(Vector a) {
  const Vector saddle = all(0.5) * log(a) - all(math::log_sqrt_two_pi) - stirling_series_at(reciprocal(a));
  return {a, choose(a < all(stirling_start), negate(lgamma(a)), saddle), digamma(a)};
}

template <typename Number>
HWY_NOINLINE Tail gamma_tail(const GammaShape& shape, Vector x) {
  const Vector a = shape.value;
  const Mask ordinary = hn::And(between(a, 0.01, largest_shape), between(x, 1e-100, 1e14));
  const Mask is_upper = x >= a + all(1);
  const Number moving = number<Number>(a, all(1));
  const Hazard lower = gamma_series(hn::AndNot(is_upper, ordinary), moving, x);
  const Hazard upper = gamma_fraction(hn::And(is_upper, ordinary), moving, x);
  const Vector hazard = only_if(ordinary, choose(is_upper, upper.value, lower.value));

  const Vector log_x = log(x);
  const Mask is_small = a < all(stirling_start);
  Vector log_kernel = hn::MulSub(a, log_x, x);
  if (!hn::AllTrue(tag, is_small)) log_kernel = choose(is_small, log_kernel, negate(deviance(a, x)));
  return {is_upper, log_kernel + shape.log_constant - log(hazard), hazard / x,
          log_x - shape.digamma - choose(is_upper, upper.log_slope, lower.log_slope)};
}

/// What the beta density needs of its shapes alone.
struct BetaShapes {
  Vector a;
  Vector b;
  Vector log_constant;  ///< For the saddle-point form, where both are large.
  Vector score;         ///< The derivative of -log B(a, b) in the shape that moves.
};

HWY_INLINE Mask are_large(Vector a, Vector b) { return hn::Min(a, b) >= all(20); }

enum class Moving { neither, a, b };

HWY_NOINLINE BetaShapes beta_shapes(Vector a, Vector b, Moving moving) {
  BetaShapes shapes{a, b, negate(lbeta(a, b)), zeros()};
  if (!hn::AllFalse(tag, are_large(a, b))) {
    const Vector errors = stirling_series_at(reciprocal(a + b)) - stirling_series_at(reciprocal(a)) -
                          stirling_series_at(reciprocal(b));
    const Vector saddle = all(0.5) * log(a / (a + b) * b) - all(math::log_sqrt_two_pi) + errors;
    shapes.log_constant = choose(are_large(a, b), saddle, shapes.log_constant);
  }
  if (moving != Moving::neither)
    shapes.score = polygamma_difference(zeros(), moving == Moving::a ? a : b, moving == Moving::a ? b : a);
  return shapes;
}

/// The continued fraction of DiDonato and Morris (1992) for the lower tail, at x = 1 - y.
template <typename Number>
HWY_INLINE Hazard beta_fraction(Mask wanted, Number a, Number b, Vector x, Vector y) {
  const Number gap = a * y + b * negate(x) + all(1);
  Number next_scale = reciprocal(a + all(1));
  return continued_fraction(wanted, a * next_scale * gap, [&](Vector n) HWY_ATTR {
    const Number scale = next_scale;
    next_scale = reciprocal(a + (n + n + all(1)));
    const Number shared = (b + negate(n)) * (n * x) * scale;
    const Number earlier = a + (n - all(1));
    return Term<Number>{earlier * scale * ((earlier + b) * x) * shared,
                        product_plus((a + n) * next_scale, gap + hn::MulAdd(n, y, n), shared + n)};
  });
}

template <typename Number>
HWY_NOINLINE Tail beta_tail(const BetaShapes& shapes, Vector x, Moving moving) {
  const Vector a = shapes.a;
  const Vector b = shapes.b;
  const Vector y = all(1) - x;
  const Mask ordinary = hn::And(hn::And(between(hn::Min(a, b), 0.01, largest_shape), a + b < all(1e9)),
                                hn::And(x >= all(1e-100), y > zeros()));
  const Mask is_upper = (a + all(1)) * y < (b + all(1)) * x;
  const Number first = number<Number>(a, all(moving == Moving::a ? 1 : 0));
  const Number second = number<Number>(b, all(moving == Moving::b ? 1 : 0));
  const Hazard hazard =
      beta_fraction(ordinary, choose(is_upper, second, first), choose(is_upper, first, second),
                    choose(is_upper, y, x), choose(is_upper, x, y));

  const Vector log_x = log(x);
  const Vector log_y = log1p(negate(x));
  Vector log_kernel = hn::MulAdd(a, log_x, b * log_y);
  if (!hn::AllFalse(tag, are_large(a, b))) {
    const Vector shortfall = hn::MulSub(a, y, b * x);
    const Vector saddle =
        deviance_given(a, (a + b) * x, shortfall) + deviance_given(b, (a + b) * y, negate(shortfall));
    log_kernel = choose(are_large(a, b), negate(saddle), log_kernel);
  }
  return {is_upper, log_kernel + shapes.log_constant - log(hazard.value), hazard.value / (x * y),
          (moving == Moving::a ? log_x : log_y) + shapes.score - hazard.log_slope};
}

/// Stores the log mass on one side, and its derivatives in x and in a shape, in neighbouring columns.
HWY_NOINLINE void store_side(const Tail& tail, bool upper, double* out, std::size_t shape_column) {
  const Mask is_other = upper ? hn::Not(tail.is_upper) : tail.is_upper;
  // A mass near 1 has lost digits, and one that has just underflowed may still have a hazard.
  const Mask is_lost =
      hn::Or(tail.log_mass > all(-0.05), hn::And(is_other, between(tail.log_mass, -1100, -700)));
  const Vector log_mass = only_if(hn::Not(is_lost), tail.log_mass);
  const Vector mass = exp(hn::IfThenElse(is_other, log_mass, all(-1)));
  const Vector share = only_if(log_mass == log_mass, choose(is_other, mass / (all(1) - mass), all(1)));
  store(choose(is_other, log1p(negate(mass)), log_mass), out);
  store((upper ? negate(share) : share) * tail.hazard, out + longest_block);
  store(choose(is_other, negate(share), share) * tail.shape_slope, out + shape_column * longest_block);
}

bool is_wanted(std::size_t column, const Detail& detail) { return (detail.wanted >> column & 1) != 0; }

/// Gives the scalar meaning to whatever is still NaN in the columns that are wanted.
void finish_tails(std::span<const Fn> columns, double* out, const double* a, const double* b, const double* c,
                  Rows rows, Detail detail) {
  for (std::size_t k = 0; k < columns.size(); ++k, out += longest_block) {
    if (!is_wanted(k, detail)) continue;
    Vector witness = zeros();
    for (std::size_t i = 0; i < rows.count; i += lanes) witness += load(out + i);
    detail.meaning = math::function(columns[k]).apply;
    if (!hn::AllTrue(tag, witness == witness)) map_scalar<true>(out, a, b, c, rows, detail);
  }
}

bool is_scalar(unsigned which, const Detail& detail) { return (detail.scalars >> which & 1) != 0; }

HWY_INLINE Vector operand_at(const double* values, unsigned which, std::size_t i, const Detail& detail) {
  return is_scalar(which, detail) ? all(*values) : load(values + i);
}

void gamma_tails(double* out, const double* a, const double* x, const double*, Rows rows,
                 const Detail& detail) {
  const bool moves = is_wanted(2, detail) || is_wanted(5, detail);
  GammaShape shape = gamma_shape(operand_at(a, 0, 0, detail));
  for (std::size_t i = 0; i < rows.count; i += lanes) {
    if (i > 0 && !is_scalar(0, detail)) shape = gamma_shape(load(a + i));
    const Vector at = operand_at(x, 1, i, detail);
    const Tail tail = moves ? gamma_tail<Dual>(shape, at) : gamma_tail<Vector>(shape, at);
    if (detail.wanted % 8 != 0) store_side(tail, false, out + i, 2);
    if (detail.wanted / 8 != 0) store_side(tail, true, out + 3 * longest_block + i, 2);
  }
  finish_tails(gamma_tail_columns, out, a, x, x, rows, detail);
}

void sweep_beta_tails(Moving moving, double* out, const double* a, const double* b, const double* x,
                      Rows rows, const Detail& detail) {
  const std::size_t shape_column = moving == Moving::b ? 3 : 2;
  const bool is_shared = is_scalar(0, detail) && is_scalar(1, detail);
  BetaShapes shapes = beta_shapes(operand_at(a, 0, 0, detail), operand_at(b, 1, 0, detail), moving);
  for (std::size_t i = 0; i < rows.count; i += lanes) {
    const Vector first = operand_at(a, 0, i, detail);
    const Vector second = operand_at(b, 1, i, detail);
    const Vector at = operand_at(x, 2, i, detail);
    // A formula puts 0 in the rows for which it has no use, so this edge is common.
    const Mask is_empty = hn::And(is_zero(at), hn::And(between(first, least_ordinary, most_ordinary),
                                                       between(second, least_ordinary, most_ordinary)));
    if (!hn::AllTrue(tag, is_empty)) {
      if (i > 0 && !is_shared) shapes = beta_shapes(first, second, moving);
      store_side(moving == Moving::neither ? beta_tail<Vector>(shapes, at, moving)
                                           : beta_tail<Dual>(shapes, at, moving),
                 false, out + i, shape_column);
    }
    const auto where_empty = [&](std::size_t column, double limit) HWY_ATTR {
      double* place = out + column * longest_block + i;
      store(choose(is_empty, all(limit), load(place)), place);
    };
    where_empty(0, -math::infinity);
    where_empty(1, math::infinity);
    where_empty(shape_column, 0);
  }
}

void beta_tails(double* out, const double* a, const double* b, const double* x, Rows rows,
                const Detail& detail) {
  if (is_wanted(2, detail)) sweep_beta_tails(Moving::a, out, a, b, x, rows, detail);
  if (is_wanted(3, detail)) sweep_beta_tails(Moving::b, out, a, b, x, rows, detail);
  if (!is_wanted(2, detail) && !is_wanted(3, detail))
    sweep_beta_tails(Moving::neither, out, a, b, x, rows, detail);
  finish_tails(beta_tail_columns, out, a, b, x, rows, detail);
}
