#include "target/total.hpp"

#include "graph/build.hpp"
#include "graph/traverse.hpp"
#include "tests/graph/numeric.hpp"

using namespace bmi;
using namespace bmi::graph;
using namespace bmi::test;

namespace {

/// Checks the total of `term` against its plain sum, and gives how many elements of `fn` it computes.
std::size_t evaluations(math::Fn fn, Expr term, const std::vector<Expr>& inputs) {
  Rng rng(1);
  const target::Total total = target::total(*term->graph, {&term, 1});
  const std::vector<Array> point = random_point(rng, inputs);
  check_close(value_at(total.value, inputs, point), value_at(sum(term), inputs, point));
  check_close(value_at(concat(gradient(total.smooth, inputs)), inputs, point),
              value_at(concat(gradient(sum(term), inputs)), inputs, point));
  std::size_t count = 0;
  for (const Expr x : topological_order({&total.value, 1})) count += is_call(x, fn) ? x->size : 0;
  return count;
}

/// 0, 1, 2, 3, 0, 1, ...
Expr counts(Graph& g, std::size_t rows) {
  Array values(rows);
  for (std::size_t i = 0; i < rows; ++i) values[i] = static_cast<double>(i % 4);
  return g.constant({rows}, values);
}

}  // namespace

TEST_CASE("a costly branch is computed only on the rows that take it") {
  Graph g;
  Rng rng(2);
  // The second design is too large to copy.
  for (const std::size_t columns : {3, 11'000}) {
    const Expr b = g.input({columns, 1});
    const Expr z =
        flatten(matmul(g.constant({100, columns}, random_array(rng, 100 * columns, -0.1, 0.1)), b));
    const Expr y = counts(g, 100);
    CHECK(evaluations(math::Fn::log_inv_probit, select(y > 2, log_inv_probit(z), select(y > 0, z, 5)), {b}) ==
          25);
  }
}

TEST_CASE("a function of scalars and counts is computed once for each count") {
  Graph g;
  const Expr s = g.input({});
  const Expr v = g.input({100});
  CHECK(evaluations(math::Fn::log_rising, v - log_rising(s, 1000 * counts(g, 100)), {s, v}) == 4);
  CHECK(evaluations(math::Fn::log, v - log_rising(s, 2 * counts(g, 100)), {s, v}) == 6);
  const Expr k = counts(g, 100);
  CHECK(evaluations(math::Fn::log, (k + 1) * (log_rising(s, k) - lgamma(k + 1)), {s}) == 3);
  CHECK(evaluations(math::Fn::log_rising, s + log_rising(v, counts(g, 100)), {s, v}) == 100);
}
