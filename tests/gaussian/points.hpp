#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <unordered_map>

#include "base/format.hpp"
#include "base/rng.hpp"
#include "tests/model/lowered.hpp"

namespace bmi::test {

using graph::Expr;

/// The values of some parameters.
using Point = std::unordered_map<Expr, Numbers>;

/// Those with a bound lie between 0.2 and 0.9.
inline Point random_point(const model::Model& model, Rng& rng) {
  Point point;
  for (const Expr input : model.unknowns()) {
    for (std::size_t i = 0; i < input->size; ++i)
      point[input].push_back(std::isfinite(input->range.lower) ? 0.2 + 0.7 * rng.uniform() : rng.normal());
  }
  return point;
}

inline Numbers value_at(Expr x, const model::Model& model, const Point& point) {
  const std::vector<Expr> inputs = model.unknowns();
  exec::Machine machine(exec::Program(inputs, {&x, 1}));
  for (std::size_t i = 0; i < inputs.size(); ++i)
    std::ranges::copy(point.at(inputs[i]), machine.input(i).begin());
  machine.run();
  return {machine.output(0).begin(), machine.output(0).end()};
}

inline Expr total_of(const model::Model& model) {
  Expr total = model.graph->constant(0);
  for (const model::Site& site : model.sites) total = total + sum(site.log_density);
  return total;
}

inline double density_at(const model::Model& model, const Point& point) {
  return value_at(total_of(model), model, point)[0];
}

inline Numbers gradient_at(const model::Model& model, const Point& point) {
  return value_at(concat(gradient(total_of(model), model.unknowns())), model, point);
}

/// Groups g and h of uneven sizes, a predictor x, an indicator d, and positive w and y.
inline std::string random_table(Rng& rng, std::size_t rows) {
  std::string table = "g,h,x,d,w,y\n";
  for (std::size_t i = 0; i < rows; ++i) {
    table += format("g{},h{},", i < 5 ? i : rng() % 4, i % 3);
    table += format("{},", rng.normal());
    table += format("{},", rng() % 2);
    table += format("{},", 0.5 + rng.uniform());
    table += format("{}\n", rng.exponential());
  }
  return table;
}

inline doctest::Approx about(double x, double tolerance = 1e-10) {
  return doctest::Approx(x).epsilon(tolerance);
}

inline void check_gradient(const model::Model& model, Point point) {
  constexpr double step = 1e-6;
  const Numbers found = gradient_at(model, point);
  auto next = found.begin();
  for (const Expr input : model.unknowns()) {
    for (double& x : point[input]) {
      x += step;
      const double above = density_at(model, point);
      x -= 2 * step;
      const double below = density_at(model, point);
      x += step;
      CHECK(*next++ == about((above - below) / (2 * step), 1e-5));
    }
  }
}

}  // namespace bmi::test
