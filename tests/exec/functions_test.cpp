#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <string>

#include "exec/program.hpp"
#include "exec/simd/kernels.hpp"
#include "tests/exec/reference.hpp"
#include "tests/math/references.hpp"

namespace bmi::exec::testing {
namespace {

using graph::Expr;
using math::Fn;

/// `fn` of each row of the columns, without the simplifier. A column of one number stands for all rows.
Array run(const Kernels& kernels, Fn fn, const std::vector<Array>& columns) {
  graph::Graph graph;
  std::vector<Expr> inputs;
  std::size_t rows = 1;
  for (const Array& column : columns) {
    inputs.push_back(graph.input(column.size() == 1 ? Shape{} : Shape{column.size()}));
    rows = std::max(rows, column.size());
  }
  const Expr y = graph.intern({.op = graph::Op::elementwise, .fn = fn, .shape = {rows}, .args = inputs});
  Machine machine(Program(inputs, {&y, 1}, kernels));
  for (std::size_t k = 0; k < columns.size(); ++k) std::ranges::copy(columns[k], machine.input(k).begin());
  machine.run();
  return {machine.output(0).begin(), machine.output(0).end()};
}

/// Allows `ulps` of the result or, if that is smaller, of `floor`.
void check_function(Fn fn, const std::vector<Array>& columns, double ulps, double floor = 0) {
  const math::Function& function = math::function(fn);
  for (const Kernels& kernels : supported_kernels()) {
    const Array found = run(kernels, fn, columns);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto at = [&](std::size_t k) {
        return k < columns.size() ? columns[k][i % columns[k].size()] : 0;
      };
      const double expected = function.apply(at(0), at(1), at(2));
      if (found[i] == expected || (std::isnan(found[i]) && std::isnan(expected))) continue;
      const double error =
          std::abs(found[i] - expected) / std::max({std::abs(expected), floor, 0x1p-1022}) / 0x1p-52;
      if (error <= ulps) continue;
      FAIL_CHECK(std::string(kernels.name), " ", std::string(function.name), "(", at(0), ", ", at(1), ", ",
                 at(2), ") is ", found[i], " and should be ", expected, ": ", error, " ulps");
      break;
    }
  }
}

Array edges() {
  using Limits = std::numeric_limits<double>;
  Array values{NAN};
  for (const double x : {0.0,
                         Limits::denorm_min(),
                         1e-310,
                         Limits::min(),
                         1e-300,
                         1e-160,
                         1e-17,
                         1e-9,
                         0.25,
                         0.5,
                         1 - 0x1p-53,
                         1.0,
                         1 + 0x1p-52,
                         1.5,
                         2.0,
                         2.5,
                         3.0,
                         10.0,
                         37.0,
                         707.9,
                         709.7,
                         710.0,
                         745.0,
                         747.0,
                         1500.0,
                         0x1p31 + 0.5,
                         0x1p52 + 1,
                         1e160,
                         1e302,
                         Limits::max(),
                         Limits::infinity()}) {
    values.push_back(x);
    values.push_back(-x);
  }
  return values;
}

/// Numbers of every size from `low` to `high`.
Array spread(Rng& rng, double low, double high, bool both_signs = false, std::size_t count = 1500) {
  Array values(count);
  for (double& x : values) {
    x = std::exp(std::log(low) + rng.uniform() * (std::log(high) - std::log(low)));
    if (both_signs && rng() % 2 == 0) x = -x;
  }
  return values;
}

void check_edges(Fn fn, double ulps, double floor = 0) {
  const Array values = edges();
  const auto arity = static_cast<std::size_t>(math::function(fn).arity);
  std::vector<Array> pairs(arity);
  for (std::size_t i = 0; i < values.size() * (arity == 1 ? 1 : values.size()); ++i) {
    for (std::size_t k = 0; k < arity; ++k)
      pairs[k].push_back(values[(k == 1 ? i / values.size() : i + k) % values.size()]);
  }
  check_function(fn, pairs, ulps, floor);
  for (unsigned scalars = 1; scalars < 1U << arity; ++scalars) {
    for (const double scalar : {0.0, 2.5, double(NAN)}) {
      std::vector<Array> columns;
      for (std::size_t k = 0; k < arity; ++k) columns.push_back(scalars >> k & 1 ? Array{scalar} : values);
      check_function(fn, columns, ulps, floor);
    }
  }
}

TEST_CASE("every kernel agrees with mpmath as closely as the scalar meanings must") {
  const auto references = test::read_references();
  for (std::size_t code = 0; code < math::functions().size(); ++code) {
    const math::Function& function = math::functions()[code];
    const std::vector<Array>& rows = references.at(std::string(function.name));
    // Each row comes four times, since fewer would be left to scalar code.
    std::vector<Array> columns(function.arity);
    for (std::size_t i = 0; i < 4 * rows.size(); ++i) {
      for (std::size_t k = 0; k < columns.size(); ++k) columns[k].push_back(rows[i / 4][k]);
    }
    for (const Kernels& kernels : supported_kernels()) {
      const Array found = run(kernels, static_cast<Fn>(code), columns);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        CHECK_MESSAGE(std::abs(found[4 * i] - rows[i].back()) <= 2e-12 * std::abs(rows[i].back()),
                      std::string(kernels.name), " ", std::string(function.name), " is ", found[4 * i],
                      " in its row ", i);
      }
    }
  }
}

TEST_CASE("arithmetic and conditions are exact, edges included") {
  for (auto code = static_cast<int>(Fn::add); code <= static_cast<int>(Fn::select); ++code) {
    if (static_cast<Fn>(code) != Fn::pow) check_edges(static_cast<Fn>(code), 0);
  }
}

TEST_CASE("functions without a kernel take their scalar meaning") {
  for (const Fn fn : {Fn::log10, Fn::probit, Fn::lchoose}) check_edges(fn, 0);
}

TEST_CASE("elementary functions are within a few ulps") {
  Rng rng(1);
  for (const Fn fn : {Fn::exp, Fn::expm1, Fn::log, Fn::log1p, Fn::tanh, Fn::logit, Fn::inv_logit,
                      Fn::softplus, Fn::log1mexp}) {
    check_edges(fn, 4);
    check_function(fn, {spread(rng, 1e-300, 1e300, true)}, 4);
    check_function(fn, {spread(rng, 1e-3, 800, true)}, 4);
    check_function(fn, {spread(rng, 0.2, 2, true)}, 4);
  }
  for (const Fn fn : {Fn::pow, Fn::xlogy}) {
    check_edges(fn, 4);
    check_function(fn, {spread(rng, 1e-6, 1e6), spread(rng, 1e-3, 30, true)}, 4);
    check_function(fn, {spread(rng, 0.5, 2), spread(rng, 1, 1000, true)}, 4);
  }
  for (const Fn fn : {Fn::log_add_exp, Fn::log_diff_exp}) {
    check_edges(fn, 4, 1);
    check_function(fn, {spread(rng, 1e-3, 1000, true), spread(rng, 1e-3, 1000, true)}, 8, 1);
    check_function(fn, {{0}, spread(rng, 1e-3, 1000, true)}, 4);
  }
}

TEST_CASE("circular functions are within a few ulps") {
  Rng rng(4);
  Array right_angles;
  for (double k = 1; k < 1e5; k = std::ceil(k * 1.01)) right_angles.push_back(k * std::numbers::pi / 2);
  for (const Fn fn : {Fn::sin, Fn::cos, Fn::tan, Fn::asin, Fn::acos, Fn::atan}) {
    check_edges(fn, 4);
    check_function(fn, {spread(rng, 1e-300, 1e300, true)}, 4);
    check_function(fn, {spread(rng, 1e-3, 2e5, true)}, 4);
    check_function(fn, {spread(rng, 0.2, 2, true)}, 4);
    check_function(fn, {right_angles}, 4);
  }
  check_edges(Fn::atan2, 4);
  check_function(Fn::atan2, {spread(rng, 0.01, 100, true), spread(rng, 0.01, 100, true)}, 4);
}

TEST_CASE("the deviance keeps its digits where its operands are close") {
  Rng rng(5);
  check_edges(Fn::deviance, 128);
  check_function(Fn::deviance, {spread(rng, 1e-3, 1e9), spread(rng, 1e-3, 1e9)}, 128);
  check_function(Fn::deviance, {{1e9}, spread(rng, 0.5e9, 2e9)}, 128);
  check_function(Fn::deviance, {{1e9}, spread(rng, 0.999e9, 1.001e9)}, 4);
}

TEST_CASE("a sum of logs is right where products of its terms would not be") {
  graph::Graph graph;
  Rng rng(10);
  const Expr x = graph.input({300});
  const std::vector outputs{sum(log(x)), 1e20 * sum(log1p(1e-20 * x)), sum(log1p(x))};
  for (const double odd : {1.0, 0.0, -0.5, -2.0, 1e-320, 1e300, graph::infinity, double(NAN)}) {
    for (Array values : {spread(rng, 0.1, 10, false, 300), spread(rng, 1e-200, 1e200, false, 300)}) {
      values[8] = values[16] = values[292] = values[296] = odd;
      check_program({{x, values}}, outputs);
    }
  }
}

TEST_CASE("powers of whole numbers are whole") {
  check_function(Fn::pow, {{10}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 15}}, 0);
  check_function(Fn::pow, {{1, 2, 3, 5, 7, 11, 13, -3}, {3}}, 0);
}

TEST_CASE("the normal distribution function is as accurate as its argument allows") {
  Rng rng(3);
  for (const Fn fn : {Fn::inv_probit, Fn::log_inv_probit, Fn::normal_hazard}) {
    check_function(fn, {spread(rng, 1e-3, 2, true)}, 10);
    // A rounding of z moves the tail by z² ulps.
    check_function(fn, {spread(rng, 2, 50, true)}, 2000);
    check_function(fn, {spread(rng, 50, 1e300, true)}, 10);
    check_edges(fn, 2000);
  }
  check_edges(Fn::erf, 4);
  check_function(Fn::erf, {spread(rng, 1e-2, 8, true)}, 4);
  check_edges(Fn::log_skew_normal_cdf, 8000);
  check_function(Fn::log_skew_normal_cdf, {spread(rng, 1e-3, 2, true), spread(rng, 1e-3, 2, true)}, 64);
  check_function(Fn::log_skew_normal_cdf, {spread(rng, 1e-3, 50, true), spread(rng, 1e-3, 1e3, true)}, 8000);
}

TEST_CASE("the gamma family is within a few ulps") {
  Rng rng(2);
  for (const Array& x : {edges(), spread(rng, 1e-300, 1e300), spread(rng, 0.1, 20), spread(rng, 1e-3, 1e4)}) {
    check_function(Fn::lgamma, {x}, 8);
    check_function(Fn::polygamma, {{0}, x}, 8);
    check_function(Fn::polygamma, {{1}, x}, 0);
    check_function(Fn::stirling_error, {x}, 8);
    check_function(Fn::lbeta, {x, {2.5}}, 64, 1);
    check_function(Fn::lbeta, {x, x}, 64, 1);
    // The scalar meanings of these two subtract, and lose a digit or two.
    for (const double step : {0.0, 1e-5, 0.5, 1.0, 7.0, 400.0, 1e13, -0.25}) {
      check_function(Fn::log_rising, {x, {step}}, 64, 1);
      check_function(Fn::polygamma_difference, {{0}, x, {step}}, 256);
    }
    Array counts(x.size());
    for (double& count : counts) count = static_cast<double>(rng() % 33);
    check_function(Fn::log_rising, {x, counts}, 64, 1);
    check_function(Fn::polygamma_difference, {{0}, x, counts}, 256);
    check_function(Fn::polygamma_difference, {{1}, x, counts}, 0);
    check_function(Fn::log_rising, {{3.5}, x}, 64);
    check_function(Fn::polygamma_difference, {{0}, {3.5}, x}, 256);
  }
}

// The tolerance is that of the scalar meanings beside mpmath: a log mass of -700 has an absolute error of
// hundreds of ulps, which is a relative one in the other tail.
constexpr double tail_ulps = 9000;

TEST_CASE("the incomplete gamma function and its derivatives agree with their scalar meanings") {
  Rng rng(6);
  const Array shapes = spread(rng, 0.005, 2000);
  Array near_mean = shapes;
  for (double& x : near_mean) x *= std::exp(rng.normal() / std::sqrt(1 + x));
  for (const Fn fn : gamma_tail_columns) {
    check_edges(fn, tail_ulps);
    check_function(fn, {shapes, near_mean}, tail_ulps);
    check_function(fn, {shapes, spread(rng, 1e-6, 1e6)}, tail_ulps);
    // At a whole shape the fraction ends, and its derivative does not.
    check_function(fn, {{3}, spread(rng, 0.01, 20)}, 200);
  }
}

TEST_CASE("the incomplete beta function and its derivatives agree with their scalar meanings") {
  Rng rng(7);
  const Array a = spread(rng, 0.005, 2000);
  const Array b = spread(rng, 0.005, 1e5);
  Array near_mean;
  for (std::size_t i = 0; i < a.size(); ++i)
    near_mean.push_back(1 / (1 + b[i] / a[i] * std::exp(rng.normal() / std::sqrt(1 + std::min(a[i], b[i])))));
  for (const Fn fn : beta_tail_columns) {
    check_edges(fn, tail_ulps);
    check_function(fn, {a, b, near_mean}, tail_ulps);
    check_function(fn, {b, a, spread(rng, 1e-3, 1)}, tail_ulps);
    check_function(fn, {{2}, {3}, spread(rng, 0.01, 1)}, 200);
    check_function(fn, {{2.5}, {0.5}, {0, 0, 0, 0, 0, 0, 0, 0, 0.5, 0, 1}}, 200);
  }
}

TEST_CASE("the von Mises distribution function and its slope agree with their scalar meanings") {
  Rng rng(11);
  Array angles = spread(rng, 1e-4, 3.2, true, 100);
  for (const double gap : spread(rng, 1e-6, 1, false, 50)) angles.push_back(gap - std::numbers::pi);
  for (const Fn fn : {Fn::von_mises_cdf, Fn::von_mises_cdf_db}) {
    for (const double kappa : {0.0, 1e-3, 2.5, 40.0, 3000.0, 1e9, -1.0, double(NAN)}) {
      check_function(fn, {angles, {kappa}}, tail_ulps);
      check_function(fn, {edges(), {kappa}}, tail_ulps);
    }
  }
}

TEST_CASE("a tail and its derivatives share a pass, whichever of them are wanted") {
  graph::Graph graph;
  Rng rng(8);
  const std::vector operands{graph.input({300}), graph.input({}), graph.input({300})};
  const Bindings inputs{{operands[0], spread(rng, 0.5, 30, false, 300)},
                        {operands[1], {2.5}},
                        {operands[2], spread(rng, 0.1, 1, false, 300)}};
  std::vector<Expr> outputs;
  const auto include = [&](Fn fn) {
    const Expr y = graph::apply(fn, std::span(operands).first(math::function(fn).arity));
    outputs.push_back(outputs.size() % 3 == 0 ? y : sum(y));
    check_program(inputs, outputs);
  };
  std::for_each(gamma_tail_columns.rbegin(), gamma_tail_columns.rend(), include);
  std::ranges::for_each(beta_tail_columns, include);
}

TEST_CASE("a tail does not depend on its neighbours") {
  Rng rng(9);
  Array x = spread(rng, 0.01, 1);
  for (std::size_t i = 0; i < x.size(); i += 3) x[i] = 0.7312;
  for (const Kernels& kernels : supported_kernels()) {
    for (const Array& found :
         {run(kernels, Fn::log_gamma_q_da, {{0.7}, x}), run(kernels, Fn::log_beta_inc_db, {{7.5}, {2.5}, x})})
      CHECK(std::ranges::count(found, found[0]) == 500);
  }
}

TEST_CASE("a result does not depend on its row") {
  for (const Kernels& kernels : supported_kernels()) {
    for (const Fn fn : {Fn::exp, Fn::log, Fn::softplus, Fn::inv_logit, Fn::tanh, Fn::lgamma}) {
      Array column(263, 0.7312);
      column[100] = NAN;
      const Array found = run(kernels, fn, {column});
      CHECK(std::ranges::count(found, found[0]) == 262);
    }
  }
}

}  // namespace
}  // namespace bmi::exec::testing
