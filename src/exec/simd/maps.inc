// Block kernels that give one element for each row. The last vector of a block runs past its end, so that
// every element meets the same arithmetic.

template <auto f>
HWY_INLINE Vector call(Vector a, const auto& b, const auto& c, std::size_t i) {
  if constexpr (requires { f(a); }) {
    return f(a);
  } else if constexpr (requires { f(a, a); }) {
    return f(a, b[i]);
  } else {
    return f(a, b[i], c[i]);
  }
}

template <auto f, ScalarMask scalars>
void map(double* out, const double* a, const double* b, const double* c, Rows rows, const Detail&) {
  const Operand<scalars, 0> x(a);
  const Operand<scalars, 1> y(b);
  const Operand<scalars, 2> z(c);
  for (std::size_t i = 0; i < rows.count; i += 2 * lanes) {
    const Vector first = call<f>(x[i], y, z, i);
    const Vector second = call<f>(x[i + lanes], y, z, i + lanes);
    store(first, out + i);
    store(second, out + i + lanes);
  }
}

template <bool only_nans>
HWY_NOINLINE void map_scalar(double* out, const double* a, const double* b, const double* c, Rows rows,
                             const Detail& detail) {
  const std::size_t a_step = ~detail.scalars & 1;
  const std::size_t b_step = ~detail.scalars >> 1 & 1;
  const std::size_t c_step = ~detail.scalars >> 2 & 1;
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (!only_nans || std::isnan(out[i]))
      out[i] = detail.meaning(a[i * a_step], b[i * b_step], c[i * c_step]);
  }
}

/// Stores `at(i)` for each vector of rows, and then gives its NaNs their scalar meaning.
HWY_INLINE void store_partial(auto at, double* out, const double* a, const double* b, const double* c,
                              Rows rows, const Detail& detail) {
  Vector witness = zeros();  // Any NaN ends up here.
  for (std::size_t i = 0; i < rows.count; i += lanes) {
    const Vector value = at(i);
    store(value, out + i);
    witness += value;
  }
  if (!hn::AllTrue(tag, witness == witness)) map_scalar<true>(out, a, b, c, rows, detail);
}

template <auto f, ScalarMask scalars>
void map_partial(double* out, const double* a, const double* b, const double* c, Rows rows,
                 const Detail& detail) {
  const Operand<scalars, 0> x(a);
  const Operand<scalars, 1> y(b);
  const Operand<scalars, 2> z(c);
  store_partial([&](std::size_t i) HWY_ATTR { return call<f>(x[i], y, z, i); }, out, a, b, c, rows, detail);
}

/// Stores the exponentials of `at(i)` until one needs a guard, which would add a quarter to the time of each.
/// Gives the row at which it stopped.
HWY_INLINE std::size_t store_moderate_exps(auto at, double* out, std::size_t count) {
  std::size_t i = 0;
  for (; i < count; i += lanes) {
    const Vector exponent = at(i);
    if (HWY_UNLIKELY(!hn::AllTrue(tag, is_moderate(exponent)))) break;
    store(exp_of_moderate(exponent), out + i);
  }
  return i;
}

void map_exp(double* out, const double* a, const double* b, const double* c, Rows rows,
             const Detail& detail) {
  const std::size_t done =
      store_moderate_exps([&](std::size_t i) HWY_ATTR { return load(a + i); }, out, rows.count);
  if (done >= rows.count) return;
  rows.count -= static_cast<std::uint32_t>(done);
  map_partial<exp, 0>(out + done, a + done, b, c, rows, detail);
}

template <ScalarMask scalars>
void map_decay(double* out, const double* a, const double* b, const double*, Rows rows, const Detail&) {
  const Operand<scalars, 0> x(a);
  const Operand<scalars, 1> y(b);
  const auto exponent = [&](std::size_t i) HWY_ATTR { return hn::Or(x[i] - y[i], all(-0.0)); };
  for (std::size_t i = store_moderate_exps(exponent, out, rows.count); i < rows.count; i += lanes)
    store(exp(exponent(i)), out + i);
}

BlockKernel decay_kernel(ScalarMask scalars) {
  return std::array{map_decay<0>, map_decay<1>, map_decay<2>}[scalars];
}

/// The greatest of some steps, if all are small counts.
HWY_INLINE std::optional<int> greatest_small_count(const auto& steps, std::size_t count) {
  constexpr double limit = 32;
  Vector greatest = zeros();
  for (std::size_t i = 0; i < count; i += lanes) {
    const Vector step = first_lanes(steps[i], count - i);
    if (!hn::AllTrue(tag, hn::And(between(step, 0, limit), hn::Floor(step) == step))) return std::nullopt;
    greatest = hn::Max(greatest, step);
  }
  return static_cast<int>(hn::GetLane(hn::MaxOfLanes(tag, greatest)));
}

/// `log_rising`, or its slope `polygamma_difference`, of a column. Where every step of the block is a small
/// count, the product itself is the quickest way.
template <bool slope, ScalarMask scalars>
void map_rise(double* out, const double* a, const double* b, const double* c, Rows rows,
              const Detail& detail) {
  constexpr unsigned first = slope ? 1 : 0;
  const Operand<scalars, first> x(slope ? b : a);
  const Operand<scalars, first + 1> steps(slope ? c : b);
  const std::optional<int> most = slope && *a != 0 ? std::nullopt : greatest_small_count(steps, rows.count);
  if (!most) {
    if constexpr (slope)
      return map_partial<polygamma_difference, scalars>(out, a, b, c, rows, detail);
    else
      return map_partial<log_rising<true>, scalars>(out, a, b, c, rows, detail);
  }
  store_partial([&](std::size_t i) HWY_ATTR { return short_rise<slope>(x[i], steps[i], *most); }, out, a, b,
                c, rows, detail);
}

template <bool slope>
void map_von_mises_cdf(double* out, const double* a, const double* kappa, const double* c, Rows rows,
                       const Detail& detail) {
  const double peak = std::exp(-math::log_bessel_i0e(*kappa)) / (2 * std::numbers::pi);
  const double mean_versine = -math::log_bessel_i0e_dx(*kappa);
  store_partial([&](std::size_t i)
                    HWY_ATTR { return von_mises_cdf<slope>(load(a + i), *kappa, peak, mean_versine); },
                out, a, kappa, c, rows, detail);
}

template <auto f>
BlockKernel binary(ScalarMask scalars) {
  return std::array{map<f, 0>, map<f, 1>, map<f, 2>}[scalars];
}

template <auto f>
BlockKernel partial_binary(ScalarMask scalars) {
  return std::array{map_partial<f, 0>, map_partial<f, 1>, map_partial<f, 2>}[scalars];
}

BlockKernel elementwise_kernel(Fn fn, ScalarMask scalars) {
  switch (fn) {
    case Fn::add: return binary<add>(scalars);
    case Fn::subtract: return binary<subtract>(scalars);
    case Fn::multiply: return binary<multiply>(scalars);
    case Fn::divide: return binary<divide>(scalars);
    case Fn::chain: return binary<chain>(scalars);
    case Fn::less: return binary<less>(scalars);
    case Fn::less_equal: return binary<less_equal>(scalars);
    case Fn::equal: return binary<equal>(scalars);
    case Fn::not_equal: return binary<not_equal>(scalars);
    case Fn::logical_and: return binary<logical_and>(scalars);
    case Fn::logical_or: return binary<logical_or>(scalars);
    case Fn::logical_not: return map<logical_not, 0>;
    case Fn::frozen: return scalars == 0 ? map<frozen, 0> : map<frozen, 1>;
    case Fn::negate: return map<negate, 0>;
    case Fn::square: return map<square, 0>;
    case Fn::sqrt: return map<sqrt, 0>;
    case Fn::abs: return map<abs, 0>;
    case Fn::select:
      return std::array{map<select, 0>, map<select, 1>, map<select, 2>, map<select, 3>,
                        map<select, 4>, map<select, 5>, map<select, 6>}[scalars];
    case Fn::min: return partial_binary<min>(scalars);
    case Fn::max: return partial_binary<max>(scalars);
    case Fn::log_add_exp: return partial_binary<log_add_exp>(scalars);
    case Fn::xlogy: return partial_binary<xlogy>(scalars);
    case Fn::deviance: return partial_binary<deviance>(scalars);
    case Fn::sign: return map_partial<sign, 0>;
    case Fn::floor: return map_partial<floor, 0>;
    case Fn::ceil: return map_partial<ceil, 0>;
    case Fn::exp: return map_exp;
    case Fn::expm1: return map_partial<expm1, 0>;
    case Fn::log: return map_partial<log, 0>;
    case Fn::log1p: return map_partial<log1p, 0>;
    case Fn::sin: return map_partial<sin, 0>;
    case Fn::cos: return map_partial<cos, 0>;
    case Fn::tan: return map_partial<tan, 0>;
    case Fn::asin: return map_partial<asin, 0>;
    case Fn::acos: return map_partial<acos, 0>;
    case Fn::atan: return map_partial<atan, 0>;
    case Fn::atan2: return partial_binary<atan2>(scalars);
    case Fn::tanh: return map_partial<tanh, 0>;
    case Fn::softplus: return map_partial<softplus, 0>;
    case Fn::inv_logit: return map_partial<inv_logit, 0>;
    case Fn::logit: return map_partial<logit, 0>;
    case Fn::log1mexp: return map_partial<log1mexp, 0>;
    case Fn::log_diff_exp: return partial_binary<log_diff_exp>(scalars);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_NEON
    case Fn::pow: return partial_binary<pow>(scalars);
#endif
    case Fn::erf: return map_partial<erf, 0>;
    case Fn::inv_probit: return map_partial<inv_probit, 0>;
    case Fn::log_inv_probit: return map_partial<log_inv_probit, 0>;
    case Fn::normal_hazard: return map_partial<normal_hazard, 0>;
    case Fn::log_skew_normal_cdf: return partial_binary<log_skew_normal_cdf>(scalars);
    case Fn::stirling_error: return map_partial<stirling_error, 0>;
    case Fn::lbeta: return partial_binary<lbeta>(scalars);
    case Fn::lgamma: return map_partial<lgamma, 0>;
    case Fn::log_rising:
      return std::array{map_rise<false, 0>, map_rise<false, 1>, map_rise<false, 2>}[scalars];
    // These two are worth a kernel only at one order for all rows.
    case Fn::polygamma: return scalars == 1 ? map_partial<polygamma, 1> : map_scalar<false>;
    case Fn::polygamma_difference:
      if (scalars % 2 == 0) return map_scalar<false>;
      return std::array{map_rise<true, 1>, map_rise<true, 3>, map_rise<true, 5>}[scalars >> 1];
    case Fn::von_mises_cdf: return scalars == 2 ? map_von_mises_cdf<false> : map_scalar<false>;
    case Fn::von_mises_cdf_db: return scalars == 2 ? map_von_mises_cdf<true> : map_scalar<false>;
    default: return map_scalar<false>;
  }
}
