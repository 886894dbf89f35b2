#include "graph/scan.hpp"

#include <doctest/doctest.h>

#include "bmi/error.hpp"
#include "exec/program.hpp"
#include "graph/differentiate.hpp"
#include "tests/exec/reference.hpp"

namespace bmi::exec::testing {
namespace {

using namespace graph;

/// The rows of `x` moved down by one, under `first`.
Expr lag(Expr x, Expr first) { return slice(concat(std::vector{first, x}), 0, x->shape); }

struct Fixture {
  Expr random_input(Shape shape) {
    const Expr x = graph.input(std::move(shape));
    inputs[x] = random_array(rng, x->size);
    unknowns.push_back(x);
    return x;
  }

  void check_with_gradient(Expr x) {
    REQUIRE(x->op == Op::scan);
    std::vector<Expr> outputs = gradient(sum(sin(x)), unknowns);
    outputs.push_back(x);
    check_program(inputs, outputs);
  }

  Graph graph;
  Rng rng{1};
  Bindings inputs;
  std::vector<Expr> unknowns;
};

TEST_CASE_FIXTURE(Fixture, "a recurrence that runs backwards") {
  const Expr x = graph.input({12});
  const Expr next = slice(concat(std::vector{x, random_input({})}), 1, {12});
  check_with_gradient(scan(x, tanh(next) * random_input({}) + random_input({12})));
}

TEST_CASE_FIXTURE(Fixture, "the forward algorithm, with reductions in its body") {
  const Expr x = graph.input({5, 3});
  const Expr before = lag(x, random_input({3}));
  Positions from;
  for (int i = 0; i < 45; ++i) from.push_back(i / 9 * 3 + i % 3);
  const Expr paths = gather(before, from, {5, 3, 3}) + repeat_before(random_input({3, 3}), {5});
  check_with_gradient(scan(x, log_sum_exp_last(paths) + random_input({5, 3})));
}

TEST_CASE_FIXTURE(Fixture, "matrix operations in the body, one item of the batch at a time") {
  const Expr x = graph.input({3, 2, 2});
  const Expr before = lag(x, random_input({2, 2}));
  const Expr spread =
      matmul(before, before, false, true) + repeat_before(graph.constant({2, 2}, {2, 0, 0, 3}), {3});
  const Expr b = random_input({3, 2, 2});
  check_with_gradient(scan(x, solve_lower(cholesky(spread), b, true) + solve(spread, before)));
}

TEST_CASE_FIXTURE(Fixture, "scans within a scan") {
  const Expr x = graph.input({3, 3});
  const Expr sums = cumsum_last(tanh(lag(x, random_input({3}))));
  const Expr y = graph.input({3, 3});
  const Expr left = gather(concat(std::vector{random_input({}), y}), {0, 1, 2, 0, 4, 5, 0, 7, 8}, {3, 3});
  check_with_gradient(scan(x, scan(y, sin(left) + sums)));
}

TEST_CASE_FIXTURE(Fixture, "a chain of states, each looked up from the one before") {
  const Expr x = graph.input({6});
  const Expr table = data(graph, {3}, {2, 0, 7});
  const Expr start = graph.input({});
  check_program({{start, {1}}}, {scan(x, lookup(table, lag(x, start)))});
}

TEST_CASE_FIXTURE(Fixture, "a linear scan keeps a zero coefficient from an infinite state") {
  const Expr offset = graph.input({4});
  const Expr coefficients = graph.input({4});
  const Expr x = linear_scan(offset, coefficients, {1, 2, 3, 3}, {0, 1, 1, 2});
  Machine machine(Program(std::vector{offset, coefficients}, {&x, 1}));
  std::ranges::copy(Array{infinity, 1, 2, 3}, machine.input(0).begin());
  std::ranges::copy(Array{0, 2, 10, 100}, machine.input(1).begin());
  machine.run();
  CHECK(Array(machine.output(0).begin(), machine.output(0).end()) == Array{infinity, 1, 4, 413});
}

TEST_CASE_FIXTURE(Fixture,
                  "a long linear chain, forwards and backwards, with and without an infinite state") {
  for (const std::size_t length : {40, 41}) {
    const Expr x = graph.input({length});
    const Expr coefficients = random_input({length});
    const Expr offset = random_input({length});
    const Expr chained = scan(x, coefficients * lag(x, graph.constant(0)) + offset);
    REQUIRE(chained->op == Op::linear_scan);
    check_program(inputs, {chained, gradient(sum(sin(chained)), {&offset, 1})[0]});
    inputs[offset][20] = infinity;
    inputs[coefficients][21] = 0;
    check_program(inputs, {chained});
  }
}

TEST_CASE_FIXTURE(Fixture, "a long linear chain with one coefficient, however large or small") {
  for (std::size_t length = 40; length < 48; ++length) {
    const Expr x = graph.input({length});
    const Expr coefficient = random_input({});
    const Expr offset = random_input({length});
    const Expr chained = scan(x, coefficient * lag(x, graph.constant(0)) + offset);
    REQUIRE(chained->op == Op::linear_scan);
    for (const double value : {0.9, -1.0, 1.1, 0.0, 1e-200}) {
      inputs[coefficient] = {value};
      check_program(inputs, {chained, gradient(sum(sin(chained)), {&offset, 1})[0]});
    }
    inputs[offset][20] = infinity;
    for (const double value : {0.5, 1e100}) {
      inputs[coefficient] = {value};
      check_program(inputs, {chained});
    }
  }
}

TEST_CASE_FIXTURE(Fixture, "a long recurrence needs no deep stack") {
  const Expr x = graph.input({100000});
  CHECK(evaluate(scan(x, abs(lag(x, graph.constant(0))) + 1))->back() == 100000);
}

TEST_CASE_FIXTURE(Fixture, "an element that depends on itself is an internal error") {
  const Expr x = graph.input({2});
  const auto body = std::make_shared<const ScanBody>(ScanBody{x, {}, sin(gather(x, {1, 0}, {2}))});
  CHECK_THROWS_AS(evaluate(graph.intern({.op = Op::scan, .shape = {2}, .body = body})), Error);
}

}  // namespace
}  // namespace bmi::exec::testing
