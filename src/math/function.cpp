#include "math/function.hpp"

#include <array>
#include <cmath>
#include <type_traits>

#include "math/special.hpp"

namespace bmi::math {
namespace {

/// In a third of the time of `std::tanh`, on which each step of a recurrence would wait. Up to 1 it is nine
/// terms of Lambert's continued fraction.
double hyperbolic_tangent(double x) {
  const double z = x * x;
  if (!(z < 1)) return std::copysign(1 - 2 / (std::exp(2 * std::abs(x)) + 1), x);
  const double z2 = z * z;
  const double shortfall = (11486475 + 810810 * z) + z2 * (12870 + 44 * z);
  const double whole = (34459425 + 16216200 * z) + z2 * (945945 + 13860 * z + 45 * z2);
  return x * (1 - z * shortfall / whole);
}

struct Row {
  Fn fn;
  Function function;
};

/// Takes the arity from `meaning`, a function of one, two or three numbers.
template <auto meaning>
constexpr Row row(Fn fn, std::string_view name) {
  if constexpr (std::is_invocable_v<decltype(meaning), double>) {
    return {fn, {name, 1, [](double a, double, double) -> double { return meaning(a); }}};
  } else if constexpr (std::is_invocable_v<decltype(meaning), double, double>) {
    return {fn, {name, 2, [](double a, double b, double) -> double { return meaning(a, b); }}};
  } else {
    return {fn, {name, 3, [](double a, double b, double c) -> double { return meaning(a, b, c); }}};
  }
}

double sign(double a) { return std::abs(a) > 0 ? std::copysign(1.0, a) : a; }

constexpr std::array rows{
    row<[](double a, double b) { return a + b; }>(Fn::add, "add"),
    row<[](double a, double b) { return a - b; }>(Fn::subtract, "subtract"),
    row<[](double a, double b) { return a * b; }>(Fn::multiply, "multiply"),
    row<[](double a, double b) { return a / b; }>(Fn::divide, "divide"),
    row<[](double a) { return -a; }>(Fn::negate, "negate"),
    row<[](double a) { return a * a; }>(Fn::square, "square"),
    row<[](double a) { return std::sqrt(a); }>(Fn::sqrt, "sqrt"),
    row<[](double a, double b) { return std::pow(a, b); }>(Fn::pow, "pow"),
    row<[](double a) { return std::abs(a); }>(Fn::abs, "abs"),
    row<sign>(Fn::sign, "sign"),
    row<[](double a, double b) { return a < b || std::isnan(a) ? a : b; }>(Fn::min, "min"),
    row<[](double a, double b) { return b < a || std::isnan(a) ? a : b; }>(Fn::max, "max"),
    row<[](double a) { return std::floor(a); }>(Fn::floor, "floor"),
    row<[](double a) { return std::ceil(a); }>(Fn::ceil, "ceil"),
    row<[](double a) { return std::round(a); }>(Fn::round, "round"),
    row<[](double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }>(Fn::chain, "chain"),
    row<[](double a) { return a; }>(Fn::frozen, "frozen"),
    row<[](double a, double b) { return a < b; }>(Fn::less, "less"),
    row<[](double a, double b) { return a <= b; }>(Fn::less_equal, "less_equal"),
    row<[](double a, double b) { return a == b; }>(Fn::equal, "equal"),
    row<[](double a, double b) { return a != b; }>(Fn::not_equal, "not_equal"),
    row<[](double a, double b) { return a != 0 && b != 0; }>(Fn::logical_and, "logical_and"),
    row<[](double a, double b) { return a != 0 || b != 0; }>(Fn::logical_or, "logical_or"),
    row<[](double a) { return a == 0; }>(Fn::logical_not, "logical_not"),
    row<[](double a, double b, double c) { return a != 0 ? b : c; }>(Fn::select, "select"),
    row<[](double a) { return std::exp(a); }>(Fn::exp, "exp"),
    row<[](double a) { return std::expm1(a); }>(Fn::expm1, "expm1"),
    row<[](double a) { return std::log(a); }>(Fn::log, "log"),
    row<[](double a) { return std::log1p(a); }>(Fn::log1p, "log1p"),
    row<[](double a) { return std::log2(a); }>(Fn::log2, "log2"),
    row<[](double a) { return std::log10(a); }>(Fn::log10, "log10"),
    row<[](double a) { return std::sin(a); }>(Fn::sin, "sin"),
    row<[](double a) { return std::cos(a); }>(Fn::cos, "cos"),
    row<[](double a) { return std::tan(a); }>(Fn::tan, "tan"),
    row<[](double a) { return std::asin(a); }>(Fn::asin, "asin"),
    row<[](double a) { return std::acos(a); }>(Fn::acos, "acos"),
    row<[](double a) { return std::atan(a); }>(Fn::atan, "atan"),
    row<[](double a, double b) { return std::atan2(a, b); }>(Fn::atan2, "atan2"),
    row<hyperbolic_tangent>(Fn::tanh, "tanh"),
    row<logit>(Fn::logit, "logit"),
    row<inv_logit>(Fn::inv_logit, "inv_logit"),
    row<softplus>(Fn::softplus, "softplus"),
    row<log1mexp>(Fn::log1mexp, "log1mexp"),
    row<log_add_exp>(Fn::log_add_exp, "log_add_exp"),
    row<log_diff_exp>(Fn::log_diff_exp, "log_diff_exp"),
    row<xlogy>(Fn::xlogy, "xlogy"),
    row<[](double a, double b) { return deviance(a, b); }>(Fn::deviance, "deviance"),
    row<[](double a) { return std::erf(a); }>(Fn::erf, "erf"),
    row<probit>(Fn::probit, "probit"),
    row<inv_probit>(Fn::inv_probit, "inv_probit"),
    row<log_inv_probit>(Fn::log_inv_probit, "log_inv_probit"),
    row<lgamma>(Fn::lgamma, "lgamma"),
    row<polygamma>(Fn::polygamma, "polygamma"),
    row<stirling_error>(Fn::stirling_error, "stirling_error"),
    row<log_rising>(Fn::log_rising, "log_rising"),
    row<lbeta>(Fn::lbeta, "lbeta"),
    row<lchoose>(Fn::lchoose, "lchoose"),
    row<log_bessel_i0e>(Fn::log_bessel_i0e, "log_bessel_i0e"),
    row<log_gamma_p>(Fn::log_gamma_p, "log_gamma_p"),
    row<log_gamma_q>(Fn::log_gamma_q, "log_gamma_q"),
    row<log_beta_inc>(Fn::log_beta_inc, "log_beta_inc"),
    row<gamma_quantile>(Fn::gamma_quantile, "gamma_quantile"),
    row<beta_quantile>(Fn::beta_quantile, "beta_quantile"),
    row<log_skew_normal_cdf>(Fn::log_skew_normal_cdf, "log_skew_normal_cdf"),
    row<von_mises_cdf>(Fn::von_mises_cdf, "von_mises_cdf"),
    row<normal_hazard>(Fn::normal_hazard, "normal_hazard"),
    row<polygamma_difference>(Fn::polygamma_difference, "polygamma_difference"),
    row<stirling_error_derivative>(Fn::stirling_error_derivative, "stirling_error_derivative"),
    row<log_bessel_i0e_dx>(Fn::log_bessel_i0e_dx, "log_bessel_i0e_dx"),
    row<log_gamma_p_da>(Fn::log_gamma_p_da, "log_gamma_p_da"),
    row<log_gamma_p_dx>(Fn::log_gamma_p_dx, "log_gamma_p_dx"),
    row<log_gamma_q_da>(Fn::log_gamma_q_da, "log_gamma_q_da"),
    row<log_gamma_q_dx>(Fn::log_gamma_q_dx, "log_gamma_q_dx"),
    row<log_beta_inc_da>(Fn::log_beta_inc_da, "log_beta_inc_da"),
    row<log_beta_inc_db>(Fn::log_beta_inc_db, "log_beta_inc_db"),
    row<log_beta_inc_dx>(Fn::log_beta_inc_dx, "log_beta_inc_dx"),
    row<von_mises_cdf_dkappa>(Fn::von_mises_cdf_db, "von_mises_cdf_db"),
};

/// The rows by `Fn`. Leaving one out puts the last out of bounds, which does not compile.
constexpr auto table = [] {
  std::array<Function, rows.size()> result{};
  for (const Row& entry : rows) result.at(static_cast<std::size_t>(entry.fn)) = entry.function;
  return result;
}();

}  // namespace

const Function& function(Fn fn) { return table.at(static_cast<std::size_t>(fn)); }

std::span<const Function> functions() { return table; }

}  // namespace bmi::math
