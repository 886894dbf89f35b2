#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "exec/program.hpp"
#include "tests/exec/reference.hpp"

namespace bmi::exec::testing {
namespace {

using namespace graph;

struct Fixture {
  Expr random_input(Shape shape) {
    const Expr x = graph.input(std::move(shape));
    inputs[x] = random_array(rng, x->size);
    return x;
  }

  /// Its diagonal dominates, so it is well conditioned and its lower triangle is positive definite.
  Expr dominant_input(std::size_t batch, std::size_t n) {
    const Expr x = random_input({batch, n, n});
    for (std::size_t i = 0; i < batch * n; ++i) inputs[x][i * n + i % n] += 2 + static_cast<double>(n) / 2;
    return x;
  }

  Graph graph;
  Rng rng{1};
  Bindings inputs;
};

TEST_CASE_FIXTURE(Fixture, "products of every shape and transposition") {
  const std::vector<std::array<std::size_t, 4>> sizes{{1, 2, 2, 2},   {3, 2, 3, 2},    {1, 1, 40, 1},
                                                      {2, 19, 23, 1}, {1, 1, 23, 19},  {1, 19, 1, 23},
                                                      {2, 7, 9, 17},  {1, 125, 131, 9}};
  for (const auto& [batch, rows, inner, columns] : sizes) {
    std::vector<Expr> products;
    for (const bool left : {false, true}) {
      for (const bool right : {false, true}) {
        const Expr a = random_input(left ? Shape{batch, inner, rows} : Shape{batch, rows, inner});
        const Expr b = random_input(right ? Shape{batch, columns, inner} : Shape{batch, inner, columns});
        products.push_back(matmul(a, b, left, right));
      }
    }
    check_program(inputs, products);
  }
}

TEST_CASE_FIXTURE(Fixture, "a constant matrix times a vector, from either side") {
  for (const std::size_t rows : {16, 31, 256, 257, 600}) {
    for (const std::size_t columns : {1, 4, 7, 70}) {
      const Expr x = data(graph, {rows, columns}, random_array(rng, rows * columns));
      const Expr b = random_input({columns, 1});
      const Expr r = tanh(matmul(x, b));
      const Expr row = reshape(r, {1, rows});
      check_program(inputs, {matmul(x, r, true), matmul(row, x), matmul(b, x, true, true)});
    }
  }
}

TEST_CASE_FIXTURE(Fixture, "factorisations and solves on both sides of each block size") {
  for (const std::size_t n : {1, 2, 8, 9, 17, 33, 40, 201}) {
    CAPTURE(n);
    const std::size_t batch = n < 20 ? 3 : 1;
    const Expr a = dominant_input(batch, n);
    std::vector<Expr> outputs{cholesky(a)};
    for (const std::size_t columns : {1, 3, 11}) {
      const Expr b = random_input({batch, n, columns});
      outputs.push_back(solve_lower(a, b));
      outputs.push_back(solve_lower(a, b, true));
      if (n < 100) outputs.push_back(solve(random_input({batch, n, n}), b));
    }
    check_program(inputs, outputs, 1e-9);
  }
}

TEST_CASE_FIXTURE(Fixture, "triangles and symmetric products pass over nothing that counts") {
  for (const std::size_t n : {1, 3, 11, 25, 70, 197}) {
    CAPTURE(n);
    const std::size_t batch = n < 20 ? 2 : 1;
    const Expr a = dominant_input(batch, n);
    const Expr inverse = solve_lower(a, diagonal_matrix(random_input({batch, n})));
    const Expr tall = random_input({batch, n, 30});
    std::vector<Expr> outputs{matmul(inverse, inverse, true), matmul(tall, tall, true),
                              matmul(tall, tall, false, true)};
    if (n < 100)
      outputs.insert(outputs.end(), {matmul(inverse, inverse, false, true), solve_lower(a, cholesky(a)),
                                     solve_lower(a, inverse, true)});
    const Expr identity = diagonal_matrix(filled(graph, 1, {batch, n}));
    if (n < 100) outputs.push_back(solve_lower(cholesky(identity), tall, true));
    check_program(inputs, outputs, 1e-9);
  }
}

TEST_CASE("cholesky does not depend on the units") {
  Graph graph;
  const Values l = evaluate(cholesky(graph.constant({2, 2}, {1e18, NAN, 0.6e-3, 1e-24})));
  CHECK((*l)[0] == 1e9);
  CHECK((*l)[1] == 0);
  CHECK((*l)[2] * 1e12 == doctest::Approx(0.6));
  CHECK((*l)[3] * 1e12 == doctest::Approx(0.8));
}

TEST_CASE("a matrix without a factor or an inverse gives NaN, and spares the rest of its batch") {
  Graph graph;
  const Expr a = graph.constant({2, 2, 2}, {1, 2, 2, 4, 4, 0, 0, 9});
  const Values l = evaluate(cholesky(a));
  const Values x = evaluate(solve(a, graph.constant({2, 2, 1}, {1, 1, 8, 27})));
  CHECK(std::ranges::count_if(*l, [](double value) { return std::isnan(value); }) == 4);
  CHECK(Array(l->begin() + 4, l->end()) == Array{2, 0, 0, 3});
  CHECK((std::isnan((*x)[0]) && std::isnan((*x)[1])));
  CHECK(Array(x->begin() + 2, x->end()) == Array{2, 3});
}

}  // namespace
}  // namespace bmi::exec::testing
