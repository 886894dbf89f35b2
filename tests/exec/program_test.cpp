#include "exec/program.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <new>

#include "bmi/error.hpp"
#include "exec/schedule.hpp"
#include "graph/differentiate.hpp"
#include "graph/scan.hpp"
#include "tests/exec/reference.hpp"

namespace {
std::size_t allocations = 0;
#ifdef __has_feature
// NOLINTNEXTLINE(misc-redundant-expression): both sides are 1 only in a build without sanitizers.
constexpr bool counts_allocations = !__has_feature(thread_sanitizer) && !__has_feature(address_sanitizer);
#else
constexpr bool counts_allocations = true;
#endif
}  // namespace

// These are weak, since a sanitizer must have its own.
[[gnu::weak]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(std::max<std::size_t>(size, 1))) return memory;
  throw std::bad_alloc();
}
[[gnu::weak]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace bmi::exec::testing {
namespace {

using namespace graph;

/// A logistic regression with an intercept for each of 5 groups, and its gradient.
struct Regression {
  explicit Regression(std::size_t rows) {
    Positions groups = random_positions(rng, rows, 5);
    if (rows % 2 == 0) std::ranges::sort(groups);
    const Expr x = data(graph, {rows, 3}, random_array(rng, rows * 3));
    const Expr y = data(graph, {rows}, random_array(rng, rows));
    const Expr eta = gather(exp(unknowns[0]), groups, {rows}) + flatten(matmul(x, unknowns[1]));
    const Expr log_density = -sum(softplus(sign(y) * eta));
    outputs = gradient(log_density, unknowns);
    outputs.push_back(log_density);
  }

  Graph graph;
  Rng rng{1};
  std::vector<Expr> unknowns{graph.input({5}), graph.input({3, 1})};
  std::vector<Expr> outputs;
};

TEST_CASE("every number of rows near the edges of vectors and blocks") {
  for (const std::size_t edge : {0, 8, 16, 28, 60, 252, 508}) {
    for (std::size_t rows = edge; rows < edge + 9; ++rows) {
      CAPTURE(rows);
      Regression model(rows);
      check_program(
          {{model.unknowns[0], random_array(model.rng, 5)}, {model.unknowns[1], random_array(model.rng, 3)}},
          model.outputs);
    }
  }
}

TEST_CASE("a density and its gradient take one pass over the rows, and store no column") {
  const Regression model(1000);
  std::vector<std::uint32_t> stages;
  for (const Task& task : schedule(model.outputs, Usage::often).tasks) {
    if (task.rows != 1000) continue;
    stages.push_back(task.stage);
    CHECK((task.size != 1000 || !task.escapes));
  }
  REQUIRE(stages.size() > 5);
  CHECK(std::ranges::min(stages) == std::ranges::max(stages));
}

TEST_CASE("running allocates nothing" * doctest::skip(!counts_allocations)) {
  Regression model(1000);
  const Expr a = model.graph.input({40, 40});
  const Expr carry = model.graph.input({40});
  const Expr lagged = slice(concat(std::vector{sum(a), carry}), 0, {40});
  const Expr spd = matmul(a, a, true) + diagonal_matrix(exp(scan(carry, sin(lagged))));
  model.unknowns.push_back(a);
  model.outputs.push_back(gradient(solve(spd, cumsum_last(cholesky(spd))), {&a, 1})[0]);
  Machine machine(Program(model.unknowns, model.outputs));
  const std::size_t before = allocations;
  machine.run();
  const std::size_t after = allocations;
  CHECK(before > 0);
  CHECK(after == before);
  CHECK(std::isfinite(machine.output(3)[0]));
}

TEST_CASE("a sum of chain products ignores what a zero multiplies") {
  Graph graph;
  const Expr a = graph.input({300});
  const Expr b = graph.input({300});
  Bindings inputs{{a, Array(300, 2)}, {b, Array(300, 3)}};
  inputs[a][7] = inputs[b][299] = 0;
  inputs[b][7] = NAN;
  inputs[a][299] = infinity;
  check_program(inputs, {sum(chain(a, b)), sum(a * b)}, 0);
}

TEST_CASE("a sum of softplus keeps tiny terms, and survives large and missing ones") {
  Graph graph;
  const Expr x = graph.input({301});
  for (const double value : {-40.0, -720.0, -infinity, 0.0, 800.0, infinity, double(NAN)}) {
    CAPTURE(value);
    check_program({{x, Array(301, value)}}, {log(sum(softplus(x)))}, 1e-14);
  }
}

TEST_CASE("a sum of log_add_exp is right beside impossible terms") {
  Graph graph;
  Rng rng(1);
  const Expr a = graph.input({300});
  const Expr b = graph.input({300});
  const Expr s = graph.input({});
  for (const double odd : {1.0, -1e4, -infinity, infinity, double(NAN)}) {
    Bindings inputs{{a, random_array(rng, 300)}, {b, random_array(rng, 300)}, {s, {0.5}}};
    inputs[a][7] = inputs[a][299] = inputs[b][299] = inputs[b][100] = odd;
    check_program(inputs, {sum(log_add_exp(a, b)), sum(log_add_exp(s, a)), sum(log_add_exp(b, s))});
  }
}

TEST_CASE("a product is rounded before it is added") {
  Graph graph;
  const Expr a = graph.input({9});
  check_program({{a, Array(9, 0.1)}}, {a * 10 - 1}, 0);
}

TEST_CASE("empty arrays") {
  Graph graph;
  const Expr none = graph.input({0});
  const Expr x = graph.input({5});
  check_program({{none, {}}, {x, {1, 2, 3, 4, 5}}},
                {none, exp(none), sum(none), max_last(none), concat(std::vector{none, x, none}),
                 gather(x, {}, {0}), scatter_add(none, {}, {12}), lookup(none, x), deposit(none, none, {3})});
  CHECK(evaluate(exp(data(graph, {0}, {})))->empty());
}

TEST_CASE("computed positions out of range") {
  Graph graph;
  const Expr x = graph.input({6});
  const Expr at = graph.input({6});
  check_program({{x, {1, 2, 3, 4, 5, 6}}, {at, {5, -1, 6, NAN, 1e300, 5}}},
                {lookup(x, at), deposit(x, at, {6})}, 0);
}

TEST_CASE("leaves are shared, by evaluation and by a program that outlives the graph") {
  const auto values = share(Array(1000, 0.5));
  const Program program = [&] {
    Graph graph;
    const Expr x = graph.data({1000}, values);
    CHECK(evaluate(reshape(x, {10, 100})) == values);
    const Expr scale = graph.input({});
    return Program({&scale, 1}, std::vector{x, sum(exp(scale * log(x)))});
  }();
  Machine machine(program);
  machine.input(0)[0] = 2;
  machine.run();
  CHECK(machine.output(0).data() == values->data());
  CHECK(machine.output(1)[0] == doctest::Approx(250));
}

TEST_CASE("what does not vary costs nothing to run") {
  Graph graph;
  const Expr x = graph.input({});
  const Expr y = x * sum(lgamma(data(graph, {1000}, Array(1000, 3))));
  CHECK(Program({&x, 1}, {&y, 1}).cost() == 1);
}

TEST_CASE("machines are independent, and an output survives the writing of an input") {
  Graph graph;
  const Expr x = graph.input({});
  Machine first(Program({&x, 1}, {&x, 1}));
  first.input(0)[0] = 1;
  first.run();
  Machine second = first;
  first.input(0)[0] = second.input(0)[0] = 2;
  second.run();
  CHECK(first.output(0)[0] == 1);
  CHECK(second.output(0)[0] == 2);
}

TEST_CASE("a very deep graph") {
  Graph graph;
  const Expr x = graph.input({5});
  Expr y = x;
  for (int i = 0; i < 10000; ++i) y = max(y, x) + gather(x, {1, 2, 3, 4, 0}, {5});
  Machine machine(Program({&x, 1}, {&y, 1}));
  std::ranges::fill(machine.input(0), 1);
  machine.run();
  CHECK(machine.output(0)[4] == 10001);
}

TEST_CASE("a missing input is an internal error") {
  Graph graph;
  CHECK_THROWS_AS(evaluate(exp(graph.input({}))), Error);
}

}  // namespace
}  // namespace bmi::exec::testing
