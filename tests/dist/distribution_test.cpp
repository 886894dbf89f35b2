// What the battery does not see: messages, the form of the formulas, and batches whose members differ.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "exec/program.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"
#include "tests/dist/reference.hpp"

namespace bmi::dist::testing {
namespace {

using graph::infinity;
using graph::Range;
using math::Fn;

constexpr Range positive{0, infinity};

struct Fixture {
  Graph graph;
  Unknowns unknowns;

  Distribution from(const std::string& text) { return with_constants(graph, parse(text)); }

  static Distribution of(std::string_view name, std::vector<Expr> args,
                         std::vector<Distribution> parts = {}) {
    return {families_named(name).front(), std::move(args), std::move(parts)};
  }

  Expr number(double value) { return graph.constant(value); }
  Expr unknown(double value, Range range = {}) { return unknowns.add(graph, {{}, {value}}, range); }
  Expr unknown_vector(const std::vector<double>& values) {
    return unknowns.add(graph, {{values.size()}, values});
  }

  Expr column(const std::vector<double>& values) { return graph.data({values.size()}, share(values)); }

  void check(Expr x, const std::vector<double>& expected) const {
    const std::vector<double> found = unknowns.evaluate(x);
    REQUIRE(found.size() == expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      CHECK_MESSAGE(close(found[i], expected[i]), "element ", i, ": ", found[i], " should be ", expected[i]);
    }
  }
};

Expr slope(Expr y, Expr input) { return graph::gradient(y, {&input, 1}).front(); }

/// The description of the first requirement that fails without any parameter.
std::string first_failure(const std::vector<Requirement>& requirements) {
  for (const Requirement& need : requirements) {
    if (!need.holds->varies && std::ranges::count(*exec::evaluate(need.holds), 0.0) > 0)
      return need.description;
  }
  return {};
}

/// How many arrays that vary are found by `fn`.
std::ptrdiff_t calls(Expr x, Fn fn) {
  return std::ranges::count_if(graph::topological_order({&x, 1}), [&](Expr node) {
    return node->op == graph::Op::elementwise && node->fn == fn && node->varies && node->size > 1;
  });
}

std::ptrdiff_t uses(Expr x, graph::Op op) {
  return std::ranges::count_if(graph::topological_order({&x, 1}), [&](Expr node) { return node->op == op; });
}

TEST_CASE("a name finds its parameterisations, the positional one first") {
  const auto normal = families_named("normal");
  REQUIRE(normal.size() == 3);
  CHECK(normal[0]->parameters[1].name == "sd");
  CHECK(normal[2]->parameters[1].by_name_only);
  CHECK(families_named("poison").empty());
}

TEST_CASE_FIXTURE(Fixture, "an argument outside its domain is named, and leaves no density") {
  const std::pair<std::string, std::string> faults[] = {
      {"normal ( mean 0 sd 0 )", "the sd of normal must be positive"},
      {"normal ( mean inf sd 1 )", "the mean of normal must be finite"},
      {"bernoulli ( p 1.2 )", "the p of bernoulli must be between 0 and 1"},
      {"binomial ( n 2.5 p 0.5 )", "the n of binomial must be a whole number"},
      {"uniform ( lower 1 upper 1 )", "the lower bound of uniform must be below its upper bound"},
      {"ordered_logistic ( eta 0 cutpoints [ 1 0 ] )",
       "the cutpoints of ordered_logistic must be in ascending order"},
      {"mixture ( weights [ 0.5 0.7 ] poisson ( rate 1 ) poisson ( rate 2 ) )",
       "the weights of mixture must sum to 1"},
      {"mixture ( weights [ 0.5 0.5 ] poisson ( rate 1 ) poisson ( rate -2 ) )",
       "the rate of poisson must not be negative"},
      {"truncated ( lower 2 beta ( a 1 b 1 ) )",
       "the bounds of truncated must include some outcomes of beta"},
      {"censored ( upper 2.5 poisson ( rate 1 ) )", "the bounds of a censored poisson must be whole numbers"},
      {"mv_normal ( mean [ 0 0 ] cov [ [ 1 3 ] [ 3 4 ] ] )",
       "the cov of mv_normal must be symmetric and positive definite"},
      {"mv_normal ( mean [ 0 0 ] cov [ [ 1 0 ] [ 0.5 1 ] ] )",
       "the cov of mv_normal must be symmetric and positive definite"},
      {"mv_normal ( mean [ 0 0 ] cholesky [ [ 1 0.5 ] [ 0 1 ] ] )",
       "the cholesky of mv_normal must be lower triangular"},
      {"wishart ( df 1 scale [ [ 1 0 ] [ 0 1 ] ] )",
       "the df of wishart must be above 1, which is its size less 1"},
  };
  for (const auto& fault : faults) {
    INFO(fault.first);
    const Distribution d = from(fault.first);
    CHECK(first_failure(requirements(d)) == fault.second);
    check(log_density(d, broadcast(number(1), event_shape(d))), {-infinity});
    Rng rng(1);
    CHECK(std::isnan(draw(d, {}, rng).front()));
  }
}

TEST_CASE_FIXTURE(Fixture, "arguments and parts that do not fit are explained") {
  const std::pair<std::string, std::string> faults[] = {
      {"mv_normal ( mean [ 0 0 0 ] cov [ [ 1 0 ] [ 0 1 ] ] )", "has size 2, but its mean has size 3"},
      {"wishart ( df 3 scale [ [ 1 0 ] ] )", "must be a square matrix"},
      {"dirichlet ( alpha 1 )", "must be a vector"},
      {"lkj ( size 2.5 eta 1 )", "whole number"},
      {"mixture ( weights [ 1 ] poisson ( rate 1 ) poisson ( rate 2 ) )", "as many weights"},
      {"mixture ( weights [ 0.5 0.5 ] poisson ( rate 1 ) half_normal ( scale 2 ) )", "cannot be mixed"},
      {"truncated ( lower 1 log_flat ( ) )", "total mass"},
      {"censored ( lower 1 dirichlet ( alpha [ 1 1 ] ) )", "not single numbers"},
      {"ordered ( poisson ( rate [ 1 1 ] ) )", "continuous"},
  };
  for (const auto& fault : faults) {
    const std::string why = misfit(from(fault.first));
    CHECK_MESSAGE(why.find(fault.second) != std::string::npos, fault.first, ": ", why);
  }
}

TEST_CASE_FIXTURE(Fixture, "data that no parameter allows fail a requirement that does not vary") {
  const Expr s = unknown(1, positive);
  const auto fault = [&](const Distribution& d, const std::vector<double>& y) {
    return first_failure(outcome_requirements(d, column(y)));
  };
  CHECK(fault(of("poisson", {s}), {3, 2.5}) == "an outcome of poisson must be a whole number");
  CHECK(fault(of("binomial", {column({20, 30}), inv_logit(s)}), {8, 47}) ==
        "an outcome of binomial must be at most its n");
  CHECK(fault(of("gamma", {s, s}), {1, 0}) == "an outcome of gamma must be positive");
  CHECK(fault(of("gamma", {number(1), s}), {1, 0}) == "");
  CHECK(fault(of("uniform", {number(0), s}), {-1, 5}) == "an outcome of uniform must be at least 0");
  CHECK(fault(of("truncated", {s, number(4)}, {of("uniform", {s, 2 * s})}), {1, 5}) ==
        "an outcome of truncated must be at most 4");
  CHECK(fault(of("mixture", {column({0.5, 0.5})}, {of("exponential", {s}), of("beta", {s, s})}), {2, -1}) ==
        "an outcome of mixture must be one that some component can give");
  CHECK(fault(of("von_mises", {number(0), s}), {10, -20}) == "");
  CHECK(fault(from("poisson ( rate 0 )"), {0, 1}) == "an outcome of poisson must have a probability above 0");
}

TEST_CASE_FIXTURE(Fixture, "ranges prove the usual requirements, and the others are guarded") {
  CHECK(requirements(of("normal", {unknown(0), unknown(1, positive)})).empty());
  CHECK(requirements(of("categorical", {softmax_last(unknown_vector({1, 2, 3}))})).empty());
  const Distribution careless = of("normal", {number(0), unknown(-1)});
  CHECK(requirements(careless).size() == 1);
  check(log_density(careless, column({1, 2})), {-infinity, -infinity});
}

TEST_CASE_FIXTURE(Fixture, "the common likelihoods are cheap, and accurate where their means underflow") {
  const Expr eta = unknown_vector({-800, 800, 0});
  const double ln2 = std::numbers::ln2;
  const Expr bernoulli = log_density(of("bernoulli", {inv_logit(eta)}), column({1, 1, 0}));
  const Expr binomial = log_density(of("binomial", {column({2, 3, 1}), inv_logit(eta)}), column({2, 0, 1}));
  const Expr poisson = log_density(of("poisson", {exp(-abs(eta))}), column({2, 0, 1}));
  check(bernoulli, {-800, 0, -ln2});
  check(binomial, {-1600, -2400, -ln2});
  check(poisson, {-1600 - ln2, 0, -1});
  CHECK(calls(bernoulli, Fn::softplus) == 1);
  CHECK(calls(binomial, Fn::softplus) == 1);
  CHECK(calls(poisson, Fn::exp) == 1);
  const Expr normal = log_density(of("normal", {eta, unknown(2, positive)}), column({1, 2, 3}));
  for (const Expr density : {bernoulli, binomial, poisson, normal}) {
    for (const Fn fn : {Fn::select, Fn::log, Fn::xlogy, Fn::divide, Fn::lgamma})
      CHECK(calls(density, fn) == 0);
  }
  check(log_density(of("categorical", {softmax_last(eta)}), column({1, 2, 3})), {-1600, 0, -800});
}

TEST_CASE_FIXTURE(Fixture, "heavy tails have a density where the square of the distance overflows") {
  const Expr x = unknown(1e200);
  const double log_x = 200 * std::numbers::ln10;
  const double log_pi = std::log(std::numbers::pi);
  check(log_density(from("cauchy ( location 0 scale 1 )"), x), {-2 * log_x - log_pi});
  check(log_density(from("half_cauchy ( scale 1 )"), x), {-2 * log_x - log_pi + std::numbers::ln2});
  check(log_density(from("student_t ( df 2 location 0 scale 1 )"), -x), {-3 * log_x});
}

TEST_CASE_FIXTURE(Fixture, "a mixture has a density at 0 if any of its components has") {
  const Distribution d =
      from("mixture ( weights [ 0.5 0.5 ] lognormal ( meanlog 0 sdlog 1 ) exponential ( rate 2 ) )");
  check(log_density(d, unknown(0, positive)), {0});
}

TEST_CASE_FIXTURE(Fixture, "a shared covariance is factorised once, and a batch is one solve") {
  const Expr cov = unknowns.add(graph, {{2, 2}, {1, 0, 0, 4}});
  const Expr y = graph.constant({3, 2}, {0, 0, 1, 0, 0, 4});
  const Expr density = log_density(of("mv_normal", {column({0, 0}), cov}), y);
  const double peak = -std::log(4 * std::numbers::pi);
  check(density, {peak, peak - 0.5, peak - 2});
  CHECK(uses(density, graph::Op::cholesky) == 1);
  CHECK(uses(density, graph::Op::solve_lower) == 1);
}

TEST_CASE_FIXTURE(Fixture, "each row can have its own vector, and an outcome that varies") {
  const Expr x = unknown_vector({3, 1});
  const Expr p = graph.constant({2, 3}, {0.2, 0.3, 0.5, 0.1, 0.1, 0.8});
  check(exp(log_density(of("categorical", {p}), x)), {0.5, 0.1});
  check(exp(log_cdf(of("categorical", {p}), number(2))), {0.5, 0.2});
  const Expr cutpoints = logit(graph.constant({2, 2}, {0.2, 0.5, 0.1, 0.2}));
  check(exp(log_density(of("ordered_logistic", {number(0), cutpoints}), x)), {0.5, 0.1});
  check(exp(log_cdf(of("beta_binomial", {column({4, 9}), number(1), number(1)}), x)), {0.8, 0.2});
}

TEST_CASE_FIXTURE(Fixture, "bounds that are infinite in some rows leave the gradient finite") {
  const Expr rate = unknown(2, positive);
  const Distribution lifetime = of("gamma", {unknown(1, positive), rate});
  const Expr y = column({1, 3});
  const Expr censored =
      log_density(of("censored", {number(-infinity), column({infinity, 3})}, {lifetime}), y);
  check(censored, {std::log(2) - 2, -6});
  check(slope(censored, rate), {0.5 - 1 - 3});
  const Expr truncated =
      log_density(of("truncated", {column({-infinity, 2}), column({infinity, infinity})}, {lifetime}), y);
  check(truncated, {std::log(2) - 2, std::log(2) - 2});
  check(slope(truncated, rate), {-1});
  CHECK(std::isfinite(unknowns.evaluate(slope(truncated, lifetime.args[0])).front()));
}

TEST_CASE_FIXTURE(Fixture, "a truncation keeps the mass on its lower bound") {
  const Distribution d =
      from("truncated ( lower 0 upper 1 zero_inflated ( p_zero 0.5 uniform ( lower 0 upper 2 ) ) )");
  check(exp(log_density(d, column({0, 0.5}))), {2.0 / 3, 1.0 / 3});
}

TEST_CASE_FIXTURE(Fixture, "a discrete quantile inverts its own cdf") {
  for (const char* text :
       {"binomial ( n 9 p 0.3 )", "geometric ( p 0.1 )", "discrete_uniform ( lower -3 upper 6 )",
        "categorical ( p [ 0.1 0.2 0.3 0.4 ] )", "ordered_logistic ( eta 0.3 cutpoints [ -1 0 2 ] )"}) {
    INFO(std::string(text));
    const Distribution d = from(text);
    check(quantile(d, exp(log_cdf(d, column({1, 2, 3})))), {1, 2, 3});
  }
}

TEST_CASE_FIXTURE(Fixture, "a total mass is known only for like elements and constant bounds") {
  const Expr m = unknown(0);
  const Expr x = column({-1, 1});
  const auto ordered_pair = [&](Expr location) {
    Distribution d = of("ordered", {}, {of("laplace", {location, number(1)})});
    d.length = 2;
    return d;
  };
  const Distribution alike = ordered_pair(m);
  CHECK(is_normalised(alike));
  check(log_density(alike, x), {-2 - std::numbers::ln2});
  Rng rng(1);
  const std::vector<double> pair = draw(ordered_pair(number(0)), {}, rng);
  REQUIRE(pair.size() == 2);
  CHECK(pair[0] < pair[1]);
  CHECK_FALSE(is_normalised(ordered_pair(m + x)));
  CHECK_FALSE(is_normalised(from("ordered ( log_flat ( ) )")));
  const Distribution moving = of("flat", {number(-2), m});
  CHECK_FALSE(is_normalised(moving));
  check(log_density(moving, x), {0, -infinity});
}

TEST_CASE_FIXTURE(Fixture, "a location and a scale are found in each parameterisation") {
  const auto normal = location_scale(from("normal ( mean 3 precision 0.25 )"));
  REQUIRE(normal);
  check(normal->location, {3});
  check(normal->scale, {2});
  CHECK(location_scale(from("lognormal ( meanlog 0 sdlog 1 )"))->of_log);
  check(location_scale(from("mv_normal ( mean [ 0 0 ] precision [ [ 2 -1 ] [ -1 1 ] ] )"))->scale,
        {1, 0, 1, 1});
  CHECK_FALSE(location_scale(from("half_normal ( scale 1 )")));
}

TEST_CASE_FIXTURE(Fixture, "tiny concentrations give draws at the edges, and never NaN") {
  Rng rng(1);
  const std::size_t count = 4000;
  for (const char* text : {"beta ( a 0.001 b 0.001 )", "dirichlet ( alpha [ 0.001 0.001 ] )"}) {
    const std::vector<double> draws = draw(from(text), {count}, rng);
    CHECK(std::ranges::all_of(draws, [](double x) { return x >= 0 && x <= 1; }));
    const auto high = static_cast<double>(std::ranges::count_if(draws, [](double x) { return x > 0.5; }));
    CHECK(std::abs(high / static_cast<double>(draws.size()) - 0.5) < 4.5 * 0.5 / std::sqrt(count));
  }
}

}  // namespace
}  // namespace bmi::dist::testing
