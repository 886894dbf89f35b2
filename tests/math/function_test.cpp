#include "math/function.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "base/format.hpp"
#include "base/rng.hpp"
#include "math/constants.hpp"
#include "math/special.hpp"
#include "tests/math/references.hpp"

using namespace bmi;
using math::Fn;

namespace {

constexpr double inf = math::infinity;
constexpr double undefined = math::not_a_number;

void check_value(const math::Function& function, std::array<double, 3> at, double expected) {
  const double value = function.apply(at[0], at[1], at[2]);
  const bool close = std::isfinite(expected) && std::abs(value - expected) <= 2e-12 * std::abs(expected);
  CHECK_MESSAGE((close || value == expected || (std::isnan(value) && std::isnan(expected))),
                format("{}({}, {}, {}) = {}, not {}", function.name, at[0], at[1], at[2], value, expected));
}

double log_uniform(Rng& rng, double low, double high) { return low * std::pow(high / low, rng.uniform()); }

}  // namespace

TEST_CASE("polygamma far below zero") {
  // By mpmath, from the reflection formula.
  CHECK(bmi::math::polygamma(1, -3e9 - 0.25) == doctest::Approx(19.739208801845384).epsilon(1e-13));
}

TEST_CASE("every function agrees with mpmath") {
  auto references = test::read_references();
  for (const math::Function& function : math::functions()) {
    const auto& rows = references[std::string(function.name)];
    CHECK_MESSAGE(!rows.empty(), format("{} has no reference values", function.name));
    for (const std::vector<double>& row : rows) {
      REQUIRE(row.size() == function.arity + 1);
      std::array<double, 3> at{};
      std::copy(row.begin(), row.end() - 1, at.begin());
      check_value(function, at, row.back());
    }
  }
}

TEST_CASE("functions take their limits at the edges of their domains, and are NaN beyond") {
  struct Case {
    Fn fn;
    std::array<double, 3> at;
    double expected;
  };
  // clang-format off
  const std::vector<Case> cases{
      {Fn::chain, {0, undefined}, 0}, {Fn::chain, {inf, 0}, 0}, {Fn::select, {1, 2, undefined}, 2},
      {Fn::logit, {0}, -inf}, {Fn::logit, {1}, inf}, {Fn::logit, {1.5}, undefined},
      {Fn::inv_logit, {-inf}, 0}, {Fn::inv_logit, {inf}, 1},
      {Fn::softplus, {-inf}, 0}, {Fn::softplus, {inf}, inf},
      {Fn::log1mexp, {0}, -inf}, {Fn::log1mexp, {-inf}, 0}, {Fn::log1mexp, {0.1}, undefined},
      {Fn::log_add_exp, {-inf, -inf}, -inf}, {Fn::log_add_exp, {-inf, 2}, 2}, {Fn::log_add_exp, {inf, inf}, inf},
      {Fn::log_diff_exp, {-inf, -inf}, -inf}, {Fn::log_diff_exp, {2, 2}, -inf},
      {Fn::log_diff_exp, {1, 2}, undefined},
      {Fn::xlogy, {0, 0}, 0}, {Fn::xlogy, {2, 0}, -inf},
      {Fn::deviance, {0, 0}, 0}, {Fn::deviance, {0, 3}, 3}, {Fn::deviance, {3, 0}, inf},
      {Fn::deviance, {3, inf}, inf}, {Fn::deviance, {0, -1}, undefined},
      {Fn::probit, {0}, -inf}, {Fn::probit, {1}, inf}, {Fn::probit, {-0.1}, undefined},
      {Fn::log_inv_probit, {-inf}, -inf}, {Fn::log_inv_probit, {inf}, 0},
      {Fn::normal_hazard, {-inf}, 0}, {Fn::normal_hazard, {inf}, inf},
      {Fn::log_skew_normal_cdf, {-inf, 0}, -inf}, {Fn::log_skew_normal_cdf, {inf, 2}, 0},
      {Fn::log_skew_normal_cdf, {0, 1}, std::log(0.25)},
      {Fn::lgamma, {0}, inf}, {Fn::lgamma, {inf}, inf},
      {Fn::polygamma, {0, 0}, -inf}, {Fn::polygamma, {1, inf}, 0}, {Fn::polygamma, {0.5, 1}, undefined},
      {Fn::stirling_error, {0}, inf}, {Fn::stirling_error, {inf}, 0}, {Fn::stirling_error, {-1}, undefined},
      {Fn::log_rising, {0, 0}, 0}, {Fn::log_rising, {0, 2}, -inf}, {Fn::log_rising, {inf, 2}, inf},
      {Fn::log_rising, {1, -2}, undefined}, {Fn::polygamma_difference, {0, inf, 2}, 0},
      {Fn::lbeta, {0, 2}, inf}, {Fn::lbeta, {inf, 2}, -inf}, {Fn::lbeta, {-1, 2}, undefined},
      {Fn::lchoose, {0, 0}, 0}, {Fn::lchoose, {3, 4}, -inf}, {Fn::lchoose, {3, -2}, -inf},
      {Fn::log_bessel_i0e, {0}, 0}, {Fn::log_bessel_i0e, {inf}, -inf}, {Fn::log_bessel_i0e_dx, {0}, -1},
      {Fn::von_mises_cdf, {-std::acos(-1), 2}, 0}, {Fn::von_mises_cdf, {std::acos(0), 0}, 0.75},
      {Fn::von_mises_cdf, {4, 1}, undefined},
      {Fn::log_gamma_p, {2, 0}, -inf}, {Fn::log_gamma_p, {2, inf}, 0}, {Fn::log_gamma_p, {-1, 1}, undefined},
      {Fn::log_gamma_q, {2, 0}, 0}, {Fn::log_gamma_q, {2, inf}, -inf}, {Fn::log_gamma_q, {2, -1}, undefined},
      {Fn::log_gamma_p_da, {2, inf}, 0}, {Fn::log_gamma_q_da, {2, 0}, 0}, {Fn::log_gamma_q_dx, {1, 0}, -1},
      {Fn::log_gamma_p_dx, {2, inf}, 0},
      {Fn::log_beta_inc, {2, 3, 0}, -inf}, {Fn::log_beta_inc, {2, 3, 1}, 0},
      {Fn::log_beta_inc, {2, 3, 1.5}, undefined}, {Fn::log_beta_inc_da, {2, 3, 1}, 0},
      {Fn::log_beta_inc_dx, {2, 1, 1}, 2},
      {Fn::gamma_quantile, {2, 0}, 0}, {Fn::gamma_quantile, {2, 1}, inf}, {Fn::gamma_quantile, {2, 2}, undefined},
      {Fn::beta_quantile, {2, 3, 0}, 0}, {Fn::beta_quantile, {2, 3, 1}, 1},
      {Fn::beta_quantile, {1e-5, 1e-5, 0.1}, 0}, {Fn::beta_quantile, {1e-5, 1e-5, 0.9}, 1}};
  // clang-format on
  for (const auto& [fn, at, expected] : cases) check_value(math::function(fn), at, expected);
}

TEST_CASE("a NaN passes through every function but the conditions") {
  for (const math::Function& function : math::functions()) {
    if (&function >= &math::function(Fn::less) && &function <= &math::function(Fn::select)) continue;
    for (int which = 0; which < function.arity; ++which) {
      std::array at{2.0, 0.5, 0.25};
      at[which] = undefined;
      check_value(function, at, undefined);
    }
  }
}

TEST_CASE("quantiles invert their distribution functions, whatever the shapes") {
  Rng rng(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const double a = log_uniform(rng, 1e-6, 1e14), b = log_uniform(rng, 1e-6, 1e14);
    const double tail = log_uniform(rng, 1e-15, 0.5);
    const double p = trial % 2 == 0 ? tail : 1 - tail;
    const auto brackets = [p](double x, double top, auto log_cdf) {
      const double margin = 1e-11 * x + 1e-300;
      return log_cdf(std::max(x - margin, 0.0)) <= std::log(p) * (1 - 1e-12) &&
             log_cdf(std::min(x + margin, top)) >= std::log(p) * (1 + 1e-12);
    };
    INFO(format("a = {}, b = {}, p = {}", a, b, p));
    CHECK(brackets(math::gamma_quantile(a, p), inf, [&](double x) { return math::log_gamma_p(a, x); }));
    CHECK(brackets(math::beta_quantile(a, b, p), 1, [&](double x) { return math::log_beta_inc(a, b, x); }));
  }
}
