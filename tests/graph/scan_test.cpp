#include "graph/scan.hpp"

#include "graph/traverse.hpp"
#include "tests/graph/numeric.hpp"

using namespace bmi;
using namespace bmi::graph;
using namespace bmi::test;

TEST_CASE("a linear recurrence is one linear scan") {
  Graph g;
  Rng rng(1);
  const Expr shock = g.input({8});
  const Expr phi = g.input({});
  const Expr x = g.input({8});
  const Expr later = phi * slice(x, 1, {6}) - slice(x, 0, {6}) / 4 + square(slice(shock, 2, {6}));
  const Expr y = scan(x, concat(std::vector{slice(shock, 0, {2}), later}));
  CHECK(y->op == Op::linear_scan);

  const std::vector<Array> point = random_point(rng, {shock, phi});
  Array expected = point[0];
  for (std::size_t t = 2; t < 8; ++t)
    expected[t] = point[1][0] * expected[t - 1] - expected[t - 2] / 4 + expected[t] * expected[t];
  check_close(value_at(y, {shock, phi}, point), expected);
  check_derivatives(y, {shock, phi}, rng);
}

TEST_CASE("a nonlinear recurrence runs backwards, and its adjoint is linear") {
  Graph g;
  Rng rng(2);
  const Expr drive = g.input({5});
  const Expr gain = g.input({});
  const Expr x = g.input({6});
  const Expr y = scan(x, concat(std::vector{sin(exp(gain) * slice(x, 1, {5})) + drive, gain}));
  CHECK(y->op == Op::scan);

  const std::vector<Array> point = random_point(rng, {drive, gain});
  Array expected(6, point[1][0]);
  for (std::size_t t = 5; t-- > 0;)
    expected[t] = std::sin(std::exp(point[1][0]) * expected[t + 1]) + point[0][t];
  check_close(value_at(y, {drive, gain}, point), expected);
  check_derivatives(y, {drive, gain}, rng);

  const std::vector<Expr> nodes = topological_order(gradient(y, {&gain, 1}));
  CHECK(std::ranges::count_if(nodes, [](Expr node) { return node->op == Op::scan; }) == 1);

  Substitution known;
  known.replace(drive, g.constant({5}, point[0]));
  check_close(value_at(known(y), {gain}, {point[1]}), expected);
}

TEST_CASE("a forward algorithm has derivatives") {
  Graph g;
  Rng rng(3);
  const Expr transition = g.input({2, 2});
  const Expr emission = g.input({4, 2});
  const Expr x = g.input({4, 2});
  const Expr predicted = log(matmul(softmax_last(slice(x, 0, {3, 2})), transition));
  const Expr y = scan(x, reshape(concat(std::vector{filled(g, 0, {2}), predicted}), {4, 2}) + emission);
  check_derivatives(y, {transition, emission}, rng);
}

TEST_CASE("a branch that is not taken leaks no NaN through a scan") {
  Graph g;
  const Expr s = g.input({});
  const Expr x = g.input({4});
  const Expr before = slice(x, 0, {3});
  const Expr y = scan(x, concat(std::vector{s, select(before > 0, sqrt(before), 2 * before)}));
  check_close(value_at(gradient(y, {&s, 1})[0], {s}, {{-1}}), {1 + 2 + 4 + 8});
}

TEST_CASE("only unknowns that depend on one another become a scan") {
  Graph g;
  Rng rng(4);
  const Expr s = g.input({});
  const std::vector unknowns{g.input({}), g.input({3}), g.input({3}), g.input({})};
  const Expr a = unknowns[1];
  const Expr b = unknowns[2];
  const std::vector definitions{sum(b), concat(std::vector{unknowns[3], cos(slice(b, 0, {2}))}), a * s,
                                2 * s};
  const std::vector<Expr> solved = resolve(unknowns, definitions);
  CHECK(solved[3] == 2 * s);
  const double second = 0.5 * std::cos(0.5);
  check_close(value_at(solved[0], {s}, {{0.5}}), {0.5 + second + 0.5 * std::cos(second)});
  check_derivatives(solved[0], {s}, rng);
}

TEST_CASE("an element that is read at several lags is solved for once") {
  Graph g;
  Rng rng(5);
  const Expr s = g.input({});
  const std::vector lags{g.input({6}), g.input({6})};
  const Expr series = concat(std::vector{g.constant({2}, {1, 1}), s * lags[0] + lags[1]});
  const std::vector<Expr> solved = resolve(lags, std::vector{slice(series, 1, {6}), slice(series, 0, {6})});
  check_close(value_at(solved[0], {s}, {{1}}), {1, 2, 3, 5, 8, 13});
  check_close(value_at(solved[1], {s}, {{2}}), {1, 1, 3, 7, 17, 41});
  CHECK(solved[0]->args[0]->size == 7);
  check_derivatives(solved[0], {s}, rng);
}

TEST_CASE("an unknown may be defined as an element of a running sum in its own cycle") {
  Graph g;
  Rng rng(6);
  const Expr s = g.input({});
  const Expr lag = g.input({3});
  const Expr totals = cumsum_last(concat(std::vector{s, s * lag}));
  const std::vector<Expr> solved = resolve(std::vector{lag}, std::vector{slice(totals, 0, {3})});
  check_close(value_at(solved[0], {s}, {{2}}), {2, 6, 18});
  check_derivatives(solved[0], {s}, rng);
}

TEST_CASE("thousands of unknowns make a graph of proportionate size") {
  Graph g;
  constexpr std::size_t count = 5000;
  std::vector<Expr> unknowns;
  std::vector<Expr> definitions;
  for (std::size_t i = 0; i < count; ++i) unknowns.push_back(g.input({}));
  for (std::size_t i = 1; i < count; ++i) definitions.push_back(unknowns[i] + 1);
  definitions.push_back(g.constant(1));
  CHECK(uniform_value(resolve(unknowns, definitions)[0]) == static_cast<double>(count));
  CHECK(g.size() < 5 * count);
}
