#include "graph/traverse.hpp"
#include "tests/graph/numeric.hpp"

using namespace bmi;
using namespace bmi::graph;
using namespace bmi::test;

TEST_CASE("equal expressions are one node, but data keep their identity") {
  Graph g;
  const Expr x = g.input({3});
  const Expr y = g.input({3});
  const Values values = share({1, 2, 3});
  CHECK(x + y == y + x);
  CHECK(x - y != y - x);
  CHECK(gather(x, {2, 0}, {2}) == gather(x, {2, 0}, {2}));
  CHECK(g.constant({3}, values->copy()) == g.constant({3}, values->copy()));
  CHECK(g.data({3}, values) != g.data({3}, values));
  CHECK(gather(g.data({3}, values), {1, 1}, {2})->op == Op::gather);
  CHECK(gather(g.constant({3}, values->copy()), {2, 0}, {2}) == g.constant({2}, {3, 1}));
}

TEST_CASE("identities apply only where they hold") {
  Graph g;
  const Expr x = g.input({3});
  const Expr p = g.input({3}, {0, 1});
  CHECK(pow((x + 0) * 1 / 1, 1) == x);
  CHECK(-(-x) == x);
  CHECK(p + -x == p - x);
  CHECK(pow(x, 2) == square(x));
  CHECK(uniform_value(p * 0) == 0.0);
  CHECK_FALSE(uniform_value(x * 0));
  CHECK(uniform_value(chain(x, 0)) == 0.0);
  CHECK(select(p <= 1, x, p) == x);
  CHECK_FALSE(uniform_value(exp(x) > 0));
  CHECK(square(sqrt(p)) == p);
  CHECK(square(sqrt(x)) != x);
  CHECK(sqrt(square(x)) == abs(x));
  CHECK((x + 1e9) - 1e9 != x);
}

TEST_CASE("scalars stay scalars for as long as they can") {
  Graph g;
  const Expr x = g.input({4});
  const Expr s = g.input({});
  CHECK(broadcast(s, {4}) * x == s * x);
  CHECK(exp(broadcast(s, {4})) == broadcast(exp(s), {4}));
  CHECK(sum(broadcast(s, {4})) == 4 * s);
  CHECK(sum(-(s * x / s)) == -(s * sum(x) / s));
  CHECK(sum(x - s)->op == Op::sum_last);
}

TEST_CASE("a multiple of a known matrix is factored once") {
  Graph g;
  const Expr v = g.input({}, {0, infinity});
  const Expr b = g.input({2, 1});
  const Expr known = g.constant({2, 2}, {2, 1, 1, 3});
  CHECK(solve_lower(cholesky(v * known), b) == solve_lower(cholesky(known), b) / sqrt(v));
}

TEST_CASE("moves compose") {
  Graph g;
  const Expr x = g.input({2, 3});
  const Expr y = g.input({2});
  CHECK(transpose(transpose(x)) == x);
  CHECK(slice(concat(std::vector{x, y}), 6, {2}) == y);
  CHECK(concat(std::vector{slice(x, 0, {4}), slice(x, 4, {2})}) == flatten(x));
  CHECK(log(gather(y, {0, 1, 1}, {3})) == gather(log(y), {0, 1, 1}, {3}));
  CHECK(inputs_of(slice(concat(std::vector{x, y, exp(y)}), 7, {2})) == std::vector{y});
}

TEST_CASE("a restriction computes only what it keeps") {
  Graph g;
  Rng rng(1);
  const Expr x = g.input({5, 2});
  const Expr b = g.input({2, 1});
  const Expr y = exp(flatten(matmul(x, b))) + 1;
  const Expr kept = restrict_to(y, {4, 1}, {2});
  const std::vector<Array> point = random_point(rng, {x, b});
  const Array all = value_at(y, {x, b}, point);
  check_close(value_at(kept, {x, b}, point), {all[4], all[1]});
  for (const Expr node : topological_order({&kept, 1})) CHECK(node->size != 5);
}

TEST_CASE("logarithms see through the functions that would round their argument") {
  Graph g;
  const Expr x = g.input({3});
  const Expr p = g.input({3}, {0, 1});
  CHECK(log(exp(x)) == x);
  CHECK(log(inv_logit(x)) == -softplus(-x));
  CHECK(log(1 / (1 + exp(-x))) == -softplus(-x));
  CHECK(log(1 - exp(x) / (1 + exp(x))) == -softplus(x));
  CHECK(log1m(inv_logit(x)) == -softplus(x));
  CHECK(log(inv_probit(x)) == log_inv_probit(x));
  CHECK(log(1 - inv_probit(x)) == log_inv_probit(-x));
  CHECK(log1m(exp(x)) == log1mexp(x));
  CHECK(log1m(-expm1(x)) == x);
  CHECK(log(1 - p) == log1p(-p));
  CHECK(log1m(1 - p) == log(p));
  CHECK(log(1 + x) == log1p(x));
  CHECK(log(1 + exp(x)) == softplus(x));
  CHECK(logit(inv_logit(x)) == x);
  CHECK(log(exp(x) * p) == x + log(p));
  CHECK(log(exp(x) * x)->fn == math::Fn::log);
  CHECK(log(exp(x) + exp(p)) == log_add_exp(x, p));
  CHECK(log(sqrt(x)) == 0.5 * log(x));
  CHECK(xlogy(p, exp(x)) == chain(p, x));
  CHECK(log(gather(exp(x), {2, 0}, {2})) == gather(x, {2, 0}, {2}));
  CHECK(log(concat(std::vector{exp(x), p})) == concat(std::vector{x, log(p)}));
  CHECK(log1m(select(x < p, inv_logit(x), p)) == select(x < p, -softplus(x), log1m(p)));
  check_close(value_at(log(softmax_last(x)), {x}, {{-800, 0, -900}}), {-800, 0, -900});
}

TEST_CASE("ranges hold on random graphs") {
  Rng rng(2);
  for (int trial = 0; trial < 100; ++trial) {
    Graph g;
    const Range range{0.2, 1.2};
    const std::vector inputs{g.input({}, range), g.input({6}, range)};
    const Expr y = random_expression(rng, inputs, false);
    for (const double value : value_at(y, inputs, random_point(rng, inputs))) {
      CHECK(value >= y->range.lower);
      CHECK(value <= y->range.upper);
    }
  }
}

TEST_CASE("a very deep graph does not overflow the stack") {
  Graph g;
  const Expr x = g.input({}, {0, 1});
  Expr y = x;
  for (int i = 0; i < 30'000; ++i) y = y * x;
  Substitution at_one;
  at_one.replace(x, g.constant(1));
  CHECK(uniform_value(at_one(log(y))) == 0.0);
}
