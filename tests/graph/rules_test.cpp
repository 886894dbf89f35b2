#include "graph/rules.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "base/format.hpp"
#include "base/rng.hpp"
#include "graph/ops.hpp"

using namespace bmi;
using namespace bmi::graph;
using math::Fn;

namespace {

using Point = std::array<double, 3>;

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

Fn fn_of(const math::Function& function) { return static_cast<Fn>(&function - math::functions().data()); }

double apply_at(Fn fn, Point at) { return math::function(fn).apply(at[0], at[1], at[2]); }

/// One function of scalar inputs, with its partials.
class Rule {
 public:
  explicit Rule(Fn fn) {
    for (int i = 0; i < math::function(fn).arity; ++i) inputs_.push_back(graph_.input({}));
    value_ = graph::apply(fn, inputs_);
  }

  double partial(std::size_t which, Point at, double adjoint = 1) {
    return evaluate(derivative(value_, which, graph_.constant(adjoint)), at);
  }

  double second_partial(std::size_t first, std::size_t second, Point at) {
    const Expr one = graph_.constant(1);
    return evaluate(derivative(derivative(value_, first, one), second, one), at);
  }

 private:
  Expr derivative(Expr y, std::size_t which, Expr adjoint) {
    if (y == inputs_[which]) return adjoint;
    Expr total = graph_.constant(0);
    for (std::size_t i = 0; i < y->args.size(); ++i) {
      if (!y->args[i]->varies) continue;
      if (const Expr share = pull_back(y, i, adjoint)) total = total + derivative(y->args[i], which, share);
    }
    return total;
  }

  double evaluate(Expr y, Point at) const {
    if (y->op == Op::constant) return y->values->front();
    if (y->op == Op::input) return at[std::ranges::find(inputs_, y) - inputs_.begin()];
    Point operands{};
    for (std::size_t i = 0; i < y->args.size(); ++i) operands[i] = evaluate(y->args[i], at);
    return apply_at(y->fn, operands);
  }

  Graph graph_;
  std::vector<Expr> inputs_;
  Expr value_;
};

bool has_order(Fn fn) {
  return fn == Fn::polygamma || fn == Fn::polygamma_difference || fn == Fn::stirling_error_derivative;
}

/// Its own partial in a shape is a difference already, so a difference of that is mostly noise.
bool is_shape_derivative(Fn fn) {
  constexpr std::array all{Fn::log_gamma_p_da, Fn::log_gamma_q_da, Fn::log_beta_inc_da, Fn::log_beta_inc_db,
                           Fn::von_mises_cdf_db};
  return std::ranges::find(all, fn) != all.end();
}

template <typename Function>
double finite_difference(Function f, std::size_t which, Point at) {
  constexpr double step = 1e-5;
  const auto moved = [&](double by) {
    Point point = at;
    point[which] += by * step;
    return f(point);
  };
  return (8 * (moved(1) - moved(-1)) - (moved(2) - moved(-2))) / (12 * step);
}

/// Operands well inside the function's domain.
Point ordinary_point(Fn fn, Rng& rng) {
  for (;;) {
    Point at{};
    for (double& x : at) x = (rng() % 4 == 0 ? -1 : 1) * (0.1 + rng.uniform() * (rng() % 2 == 0 ? 0.8 : 5));
    if (has_order(fn)) at[0] = 1 + static_cast<double>(rng() % 2);
    if (std::abs(apply_at(fn, at)) < 100) return at;
  }
}

double awkward_number(Rng& rng) {
  constexpr std::array landmarks{0.0, 0.5, 1.0, 2.0, 3.0, 40.0, 745.0, 1e-310, 1e308, infinity};
  const double size = rng() % 2 == 0 ? landmarks[rng() % landmarks.size()]
                                     : std::exp(rng.normal() * (rng() % 4 == 0 ? 100 : 2));
  return rng() % 3 == 0 ? 0 - size : size;
}

bool is_whole(double x) { return x == std::floor(x); }

}  // namespace

TEST_CASE("first and second partials agree with finite differences") {
  Rng rng(1);
  for (const math::Function& function : math::functions()) {
    const Fn fn = fn_of(function);
    if (fn == Fn::frozen) continue;
    Rule rule(fn);
    for (int trial = 0; trial < 8; ++trial) {
      const Point at = ordinary_point(fn, rng);
      for (int i = has_order(fn) ? 1 : 0; i < function.arity; ++i) {
        INFO(format("{}({}, {}, {}) in operand {}", function.name, at[0], at[1], at[2], i));
        const double slope = finite_difference([&](Point x) { return apply_at(fn, x); }, i, at);
        CHECK(rule.partial(i, at, -3) == doctest::Approx(-3 * slope).epsilon(1e-7));
        if (is_shape_derivative(fn)) continue;
        for (int j = has_order(fn) ? 1 : 0; j < function.arity; ++j) {
          CAPTURE(j);
          const double curvature = finite_difference([&](Point x) { return rule.partial(i, x); }, j, at);
          CHECK(rule.second_partial(i, j, at) == doctest::Approx(curvature).epsilon(1e-7));
        }
      }
    }
  }
}

TEST_CASE("a zero adjoint gives zero, even where the function is undefined") {
  for (const math::Function& function : math::functions()) {
    Rule rule(fn_of(function));
    for (int i = 0; i < function.arity; ++i) {
      CHECK_MESSAGE(rule.partial(i, {undefined, undefined, undefined}, 0) == 0, function.name);
    }
  }
}

TEST_CASE("partials are right where their formulas meet 0 times infinity") {
  CHECK(Rule(Fn::frozen).partial(0, {2}) == 0);
  CHECK(Rule(Fn::multiply).partial(0, {2, 0}, infinity) == 0);
  CHECK(Rule(Fn::divide).partial(1, {0, 3}, infinity) == 0);
  CHECK(Rule(Fn::select).partial(2, {1, 2, 3}, undefined) == 0);
  CHECK(Rule(Fn::pow).partial(1, {0, 0.7}) == 0);
  CHECK(Rule(Fn::pow).partial(0, {0, 0}) == 0);
  CHECK(Rule(Fn::pow).partial(0, {0, 1}) == 1);
  CHECK(Rule(Fn::pow).partial(0, {-2, 3}) == 12);
  CHECK(Rule(Fn::xlogy).partial(1, {0, 0}) == 0);
  CHECK(Rule(Fn::deviance).partial(1, {0, 0}) == 1);
  CHECK(Rule(Fn::deviance).second_partial(0, 0, {4, 4}) == 0.25);
  CHECK(Rule(Fn::log_add_exp).partial(0, {-infinity, 2}) == 0);
  CHECK(Rule(Fn::log_diff_exp).partial(0, {2, -infinity}) == 1);
  CHECK(Rule(Fn::log_diff_exp).partial(1, {2, -infinity}) == 0);
  CHECK(Rule(Fn::gamma_quantile).partial(0, {1e-5, 0.5}) == 0);
  CHECK(Rule(Fn::log_bessel_i0e).second_partial(0, 0, {0}) == 0.5);
  CHECK(Rule(Fn::log_skew_normal_cdf).partial(0, {infinity, 0}) == 0);
}

TEST_CASE("partials keep their digits where they are tiny") {
  const auto check_ratio = [](double value, double expected) {
    CHECK(value / expected == doctest::Approx(1).epsilon(1e-12));
  };
  check_ratio(Rule(Fn::inv_logit).partial(0, {50}), std::exp(-50));
  check_ratio(Rule(Fn::expm1).partial(0, {-50}), std::exp(-50));
  check_ratio(Rule(Fn::deviance).partial(0, {1e15 + 1, 1e15}), 1e-15);
  check_ratio(Rule(Fn::deviance).partial(1, {1e15 + 1, 1e15}), -1e-15);
  check_ratio(Rule(Fn::lbeta).partial(0, {1e15, 0.5}), -0.5e-15);
}

TEST_CASE("every range holds the function's values") {
  Rng rng(2);
  for (const math::Function& function : math::functions()) {
    for (int trial = 0; trial < 2000; ++trial) {
      Point at{};
      std::vector<Range> ranges;
      for (int i = 0; i < function.arity; ++i) {
        const double x = awkward_number(rng);
        const auto [lower, upper] =
            rng() % 4 == 0 ? std::minmax({x}) : std::minmax({x, awkward_number(rng), awkward_number(rng)});
        ranges.push_back({lower, upper, is_whole(x) && rng() % 2 == 0});
        at[i] = rng() % 20 == 0 ? undefined : x;
      }
      const Range range = range_of(fn_of(function), ranges);
      const double y = apply_at(fn_of(function), at);
      const bool held = y >= range.lower && y <= range.upper && (is_whole(y) || !range.whole);
      if (range.lower <= range.upper && (held || std::isnan(y))) continue;
      FAIL_CHECK(format("{}({}, {}, {}) = {} is outside [{}, {}]", function.name, at[0], at[1], at[2], y,
                        range.lower, range.upper));
      break;
    }
  }
}

TEST_CASE("ranges are tight enough to prove signs, probabilities and counts") {
  const auto range = [](Fn fn, std::vector<Range> operands) { return range_of(fn, operands); };
  const Range any, positive{0, infinity}, unit{0, 1}, count{0, infinity, true};
  CHECK(range(Fn::exp, {any}).within(0, infinity));
  CHECK(range(Fn::exp, {{-infinity, 0}}).within(0, 1));
  CHECK(range(Fn::log, {unit}).within(-infinity, 0));
  CHECK(range(Fn::inv_logit, {any}).within(0, 1));
  CHECK(range(Fn::square, {any}).within(0, infinity));
  CHECK(range(Fn::pow, {any, {-2, -2}}).within(0, infinity));
  CHECK(range(Fn::pow, {unit, positive}).within(0, 1));
  CHECK(range(Fn::divide, {positive, positive}).within(0, infinity));
  CHECK(range(Fn::multiply, {unit, unit}).within(0, 1));
  CHECK(range(Fn::subtract, {{1, 1}, unit}).within(0, 1));
  CHECK(range(Fn::add, {count, count}).whole);
  CHECK(range(Fn::less, {any, any}).is_condition());
  CHECK(range(Fn::less, {positive, {0, 0}}).within(0, 0));
}
