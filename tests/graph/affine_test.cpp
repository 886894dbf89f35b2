#include "graph/affine.hpp"

#include "tests/graph/numeric.hpp"

using namespace bmi;
using namespace bmi::graph;
using namespace bmi::test;

namespace {

void check_form(Expr y, const std::vector<Expr>& inputs, Rng& rng) {
  const std::optional<Affine> form = affine_form(y, inputs);
  REQUIRE(form);
  const std::vector<Array> point = random_point(rng, inputs);
  const Array x = value_at(concat(inputs), inputs, point);
  const Values coefficients = exec::evaluate(form->coefficients);
  Array expected = exec::evaluate(form->offset)->copy();
  for (std::size_t k = 0; k < form->rows.size(); ++k) {
    expected[form->rows[k]] += (*coefficients)[k] * x[form->columns[k]];
    if (k > 0)
      CHECK(std::pair(form->rows[k - 1], form->columns[k - 1]) < std::pair(form->rows[k], form->columns[k]));
  }
  check_close(value_at(y, inputs, point), expected);
}

}  // namespace

TEST_CASE("the form of a random affine expression gives its values") {
  Rng rng(1);
  for (int trial = 0; trial < 150; ++trial) {
    CAPTURE(trial);
    Graph g;
    const std::vector inputs{g.input({6}), g.input({}), g.input({6})};
    check_form(random_expression(rng, inputs, true), inputs, rng);
  }
}

TEST_CASE("products and solutions with a known matrix are affine") {
  Graph g;
  Rng rng(2);
  const Expr x = g.input({2, 2, 2});
  const Expr a = g.constant({2, 2, 2}, {3, 1, 0.5, 2, 4, -1, 2, 5});
  for (const Expr y :
       {matmul(x, a), matmul(x, a, true), matmul(a, x), solve(a, x), solve_lower(a, x + 1, true)}) {
    check_form(y, {x}, rng);
  }
}

TEST_CASE("what is not affine has no form") {
  Graph g;
  const Expr x = g.input({2});
  const Expr other = g.input({2});
  for (const Expr y : {x * x, other / x, exp(x), select(x > 0, x, other), frozen(x), max_last(x)}) {
    CHECK_FALSE(affine_form(y, {&x, 1}));
  }
  CHECK(affine_form(x * exp(other), {&x, 1})->coefficients == exp(other));
  CHECK_FALSE(affine_form(broadcast(sum(x), {100}), {&x, 1}, 150));
}
