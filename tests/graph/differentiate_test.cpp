#include "graph/traverse.hpp"
#include "tests/graph/numeric.hpp"

using namespace bmi;
using namespace bmi::graph;
using namespace bmi::test;

TEST_CASE("moves and reductions have first and second derivatives") {
  Graph g;
  Rng rng(1);
  const Expr x = g.input({2, 3});
  const Expr s = g.input({});
  const Expr at = g.data({4}, share({5, 0, 5, 2}));
  const Expr outside = g.data({2, 3}, share({1, 7, 1, -1, 0, 2}));
  for (const Expr y : {broadcast(s, {4}), reshape(x, {3, 2}), concat(std::vector{x, s, x * s}),
                       gather(x, {5, 0, 5}, {3}), scatter_add(x, {1, 1, 0, 3, 3, 3}, {5}), lookup(x, at),
                       deposit(x, outside, {3}), sum(x * s), sum_last(x / s), max_last(x), prod_last(x),
                       log_sum_exp_last(x), cumsum_last(x), softmax_last(x), sum(select(s > 0.1, x, s)),
                       repeat_before(x, {2}), repeat_after(x, {2}), transpose(x), diagonal_matrix(x)}) {
    check_derivatives(sin(y), {x, s}, rng);
  }
}

TEST_CASE("batched matrix ops have first and second derivatives") {
  Graph g;
  Rng rng(2);
  const Expr a = g.input({2, 3, 3});
  const Expr b = g.input({2, 3, 2});
  const Expr dominant = a + triangle(a, 0, 4);
  for (const Expr y :
       {matmul(a, b), matmul(a, b, true), matmul(b, a, true, true), matmul(b, b, false, true),
        cholesky(dominant), cholesky(matmul(dominant, dominant, true)), solve_lower(dominant, b),
        solve_lower(dominant, b, true), solve(dominant, b), diagonal(a)}) {
    check_derivatives(sin(y), {a, b}, rng);
  }
}

TEST_CASE("the terms of a normal density have derivatives that do not go through its factor") {
  Graph g;
  Rng rng(4);
  for (const bool is_batch : {false, true}) {
    const auto with_batch = [&](std::size_t columns) {
      return is_batch ? Shape{2, 4, columns} : Shape{4, columns};
    };
    const Expr a = g.input(with_batch(4));
    const Expr b = g.input(with_batch(2));
    const Expr l = cholesky(a + triangle(a, 0, 4));
    const Expr squares = sum(square(transpose(solve_lower(l, b))));
    const Expr density = log1p(squares) + 3 * sum(log(diagonal(l)));
    check_derivatives(density, {a, b}, rng);
    check_derivatives(density + sum(sin(l)) - squares, {a, b}, rng);
    CHECK(std::ranges::none_of(topological_order(gradient(density, {&a, 1})),
                               [&](Expr x) { return x->op == Op::matmul && x->args[0] == l; }));
  }
}

TEST_CASE("random graphs have first and second derivatives") {
  Rng rng(3);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    Graph g;
    const std::vector inputs{g.input({}), g.input({6}), g.input({6})};
    check_derivatives(random_expression(rng, inputs, false), inputs, rng);
  }
}

TEST_CASE("a product has its gradient at a zero") {
  Graph g;
  const Expr x = g.input({5});
  check_close(value_at(gradient(prod_last(x), {&x, 1})[0], {x}, {{2, 0, 3, 4, 5}}), {0, 120, 0, 0, 0});
}

TEST_CASE("log_sum_exp survives infinities and large values") {
  Graph g;
  const Expr x = g.input({3, 2});
  const Array point{-infinity, -infinity, 1000, 1000, -infinity, 3};
  const Array values = value_at(log_sum_exp_last(x), {x}, {point});
  CHECK(values[0] == -infinity);
  check_close({values[1], values[2]}, {1000 + std::log(2.0), 3});
  check_close(value_at(gradient(log_sum_exp_last(x), {&x, 1})[0], {x}, {point}), {0, 0, 0.5, 0.5, 0, 1});
}

TEST_CASE("a branch that is not taken leaks no NaN") {
  Graph g;
  const Expr s = g.input({});
  const Expr v = g.constant({2}, {-1, 4});
  const Expr factor = cholesky(broadcast(-s, {1, 1}));
  const Expr solved = solve_lower(factor, broadcast(s, {1, 1}));
  const auto slope = [&](Expr y) { return value_at(gradient(y, {&s, 1})[0], {s}, {{1}}); };
  check_close(slope(select(v > 0, sqrt(s * v), s)), {2});
  check_close(slope(select(s < 0, sqrt(-s) * v, 3 * s)), {6});
  check_close(slope(select(s < 0, sum(solved) + sum(factor), 3 * s)), {3});
}

TEST_CASE("many small gathers share one scatter") {
  Graph g;
  const Expr x = g.input({500});
  Expr y = g.constant(0);
  for (std::size_t i = 0; i < 400; ++i) y = y + sin(slice(x, i, {}));
  const std::vector<Expr> nodes = topological_order(gradient(y, {&x, 1}));
  CHECK(std::ranges::count_if(nodes, [](Expr node) { return node->op == Op::scatter_add; }) == 1);
}
