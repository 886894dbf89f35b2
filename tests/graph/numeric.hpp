#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/rng.hpp"
#include "exec/program.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"

namespace bmi::test {

using graph::Expr;
using Array = std::vector<double>;

inline Array value_at(Expr y, const std::vector<Expr>& inputs, const std::vector<Array>& point) {
  exec::Machine machine(exec::Program(inputs, {&y, 1}));
  for (std::size_t i = 0; i < inputs.size(); ++i) std::ranges::copy(point[i], machine.input(i).begin());
  machine.run();
  return {machine.output(0).begin(), machine.output(0).end()};
}

inline Array random_array(Rng& rng, std::size_t size, double lower = 0.2, double upper = 1.2) {
  Array values(size);
  for (double& value : values) value = lower + (upper - lower) * rng.uniform();
  return values;
}

inline std::vector<Array> random_point(Rng& rng, const std::vector<Expr>& inputs) {
  std::vector<Array> point;
  for (const Expr input : inputs) point.push_back(random_array(rng, input->size));
  return point;
}

inline void check_close(const Array& found, const Array& expected, double tolerance = 1e-12) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i)
    CHECK(found[i] == doctest::Approx(expected[i]).epsilon(tolerance));
}

/// Checks the derivatives of a random weighting of `y` against central differences, up to `order`.
inline void check_derivatives(Expr y, const std::vector<Expr>& inputs, Rng& rng, int order = 2) {
  const Expr total = sum(y * y->graph->constant(y->shape, random_array(rng, y->size, -1, 1)));
  const Expr slopes = graph::concat(graph::gradient(total, inputs));
  const std::vector<Array> point = random_point(rng, inputs);

  exec::Machine machine(exec::Program(inputs, {&total, 1}));
  const auto moved = [&](std::size_t which, std::size_t element, double step) {
    for (std::size_t i = 0; i < inputs.size(); ++i) std::ranges::copy(point[i], machine.input(i).begin());
    machine.input(which)[element] += step;
    machine.run();
    return machine.output(0)[0];
  };
  Array differences;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (std::size_t k = 0; k < inputs[i]->size; ++k)
      differences.push_back((moved(i, k, 1e-6) - moved(i, k, -1e-6)) / 2e-6);
  }
  check_close(value_at(slopes, inputs, point), differences, 1e-6);
  if (order > 1) check_derivatives(slopes, inputs, rng, order - 1);
}

/// A random expression in `pool`, whose members are scalars or have six elements. It is affine if asked to
/// be, and is smooth and moderate in size either way.
inline Expr random_expression(Rng& rng, std::vector<Expr> pool, bool affine) {
  graph::Graph& graph = *pool[0]->graph;
  const auto any = [&] { return broadcast(pool[rng() % pool.size()], {6}); };
  const auto known = [&](const Shape& shape) {
    return graph.constant(shape, random_array(rng, size_of(shape)));
  };
  const auto places = [&](std::size_t size) {
    Positions positions(6);
    for (std::int32_t& at : positions) at = static_cast<std::int32_t>(rng() % size);
    return positions;
  };
  const auto combine = [&](Expr a, Expr b) {
    switch (rng() % (affine ? 11 : 18)) {
      case 0: return a + b;
      case 1: return -a - b;
      case 2: return a * known({6});
      case 3: return a / known({});
      case 4: return gather(concat(std::vector{a, b}), places(12), {6});
      case 5: return scatter_add(a, places(6), {6});
      case 6: return sum(a) * 0.2;
      case 7: return select(known({6}) < 0.7, a, b);
      case 8: return flatten(matmul(known({2, 2}), reshape(a, {3, 2}), true, true)) * 0.5;
      case 9: return flatten(cumsum_last(reshape(a, {2, 3}))) * 0.5;
      case 10: return flatten(repeat_after(sum_last(reshape(a, {3, 2})), {2})) + 1;
      case 11: return tanh(a) * b;
      case 12: return log(inv_logit(a));
      case 13: return a / (1 + exp(b));
      case 14: return sqrt(1 + square(a));
      case 15: return flatten(softmax_last(reshape(a, {2, 3})));
      case 16: return xlogy(sin(a), 1 - inv_logit(b));
      default: return prod_last(cos(a));
    }
  };
  for (int step = 0; step < 8; ++step) {
    const Expr other = any();
    pool.push_back(combine(broadcast(pool.back(), {6}), other));
  }
  return pool.back();
}

}  // namespace bmi::test
