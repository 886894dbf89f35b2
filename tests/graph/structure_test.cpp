#include "graph/structure.hpp"

#include "tests/graph/numeric.hpp"

using namespace bmi;
using namespace bmi::graph;

TEST_CASE("a matrix is symmetric by its form only if it is so at every input") {
  Graph g;
  const Expr s = g.input({});
  const Expr v = g.input({3});
  const Expr any = g.input({3, 3});
  const Expr known = g.constant({3}, {1, 2.5, 7});
  const auto rows = [](Expr x) { return repeat_after(x, {3}); };
  const auto columns = [](Expr x) { return repeat_before(x, {3}); };
  const Expr gaps = rows(known) - columns(known);
  for (const Expr x : {s * exp(-square(gaps / s)) + diagonal_matrix(v), cos(s * gaps),
                       abs(rows(v) - columns(v)), rows(v) * columns(v), matmul(any, any, true) + s}) {
    CHECK(is_symmetric_by_form(x, exec::evaluate));
  }
  for (const Expr x :
       {any, s * gaps, exp(s * gaps), square(s * gaps + 1), s * rows(known), rows(v) / columns(v),
        rows(v) * columns(known), matmul(any, any), scatter_add(v, {0, 4, 7}, {3, 3})}) {
    CHECK_FALSE(is_symmetric_by_form(x, exec::evaluate));
  }
}
