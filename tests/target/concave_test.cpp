#include "target/concave.hpp"

#include <doctest/doctest.h>

#include "graph/ops.hpp"

namespace bmi::target {
namespace {

TEST_CASE("concavity is proven by composition, and never where it fails") {
  graph::Graph graph;
  const graph::Expr a = graph.input({});
  const graph::Expr b = graph.input({});
  const graph::Expr x = graph.constant({3}, {-1, 0.5, 2});
  const graph::Expr weights = graph.constant({3}, {1, 3, 2});
  const graph::Expr line = a + b * x;

  CHECK(is_concave(-sum(weights * softplus(x * line)) - 0.5 * square(a)));
  CHECK(is_concave(sum(weights * line - exp(line))));
  CHECK(is_concave(sum(log_inv_probit(line))));
  CHECK(is_concave(sum(weights * log(softmax_last(line)))));

  CHECK_FALSE(is_concave(sum(softplus(line))));
  CHECK_FALSE(is_concave(log_sum_exp_last(line)));
  CHECK_FALSE(is_concave(-log_sum_exp_last(-square(line))));
  CHECK_FALSE(is_concave(-log(sum(x * exp(line)))));
  CHECK_FALSE(is_concave(-log(sum(exp(line)) + square(a))));
  CHECK_FALSE(is_concave(-sum(x * softplus(line))));
  CHECK_FALSE(is_concave(-square(a * b - 1)));
  CHECK_FALSE(is_concave(-square(square(a) - 1)));
  CHECK_FALSE(is_concave(-log1p(square(a))));
  CHECK_FALSE(is_concave(log_add_exp(-square(a), -square(a - 5))));
  CHECK_FALSE(is_concave(select(a > 0, -square(a - 1), -square(a + 1))));
}

}  // namespace
}  // namespace bmi::target
