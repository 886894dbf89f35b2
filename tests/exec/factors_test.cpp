#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "exec/schedule.hpp"
#include "tests/exec/reference.hpp"

namespace bmi::exec::testing {
namespace {

using namespace graph;

std::ptrdiff_t maps_in(Expr output) {
  return std::ranges::count(schedule({&output, 1}, Usage::often).tasks, Method::map, &Task::method);
}

TEST_CASE("signs and constant factors cost nothing for each row") {
  Graph graph;
  Rng rng(1);
  const Expr a = graph.input({50});
  const Expr b = graph.input({50});
  const Expr s = graph.input({});
  const Bindings inputs{{a, random_array(rng, 50)}, {b, random_array(rng, 50)}, {s, {1.7}}};
  const auto check = [&](Expr output, std::ptrdiff_t maps) {
    CHECK(maps_in(output) == maps);
    check_program(inputs, {output}, 1e-13);
  };
  check(sum(-a * b), 1);
  check(sum(0.3 * a * b / 7.0), 1);
  check(scatter_add(-a * b, random_positions(rng, 50, 3), {3}), 1);
  check(s * a / 100.0 + b, 2);
  check(a + -a * b, 2);
  check(s / (3 * a), 1);
  check(exp(a / 2.0), 2);
  check(0.3 * a / s, 1);
}

TEST_CASE("no factor moves where its rounding would show") {
  Graph graph;
  const Expr x = graph.input({100});
  const Expr s = graph.input({});
  Array counts(100);
  std::iota(counts.begin(), counts.end(), 0);
  check_program({{x, counts}, {s, {7}}}, {floor(s * x / 49.0)}, 0);
  check_program({{x, counts}}, {floor(x) / 10.0}, 0);
  check_program({{x, Array(100, 1e200)}}, {sum(1e-200 * x * x)});
}

}  // namespace
}  // namespace bmi::exec::testing
