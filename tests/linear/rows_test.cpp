#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <numeric>

#include "base/rng.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "linear/affine_rows.hpp"
#include "linear/fewer_rows.hpp"
#include "linear/triangle.hpp"

using namespace bmi;
using namespace bmi::graph;

namespace {

std::vector<double> normals(Rng& rng, std::size_t count) {
  std::vector<double> values(count);
  for (double& value : values) value = rng.normal();
  return values;
}

double value_at(const linear::Row& row, std::span<const double> point) {
  double value = row.offset;
  for (const auto [column, coefficient] : row.entries) value += coefficient * point[column];
  return value;
}

}  // namespace

TEST_CASE("affine rows give the values of the expression") {
  for (const std::size_t rows : {20, 600}) {
    Rng rng(1);
    Graph graph;
    const auto known = [&](const Shape& shape) {
      return graph.constant(shape, normals(rng, size_of(shape)));
    };
    const std::array inputs{graph.input({5}), graph.input({3, 1}), graph.input({})};
    const auto [u, b, a] = inputs;
    const Expr by_group =
        gather(2.0 * u + a, tabulate(rows, [](std::size_t i) { return i * i % 5; }), {rows});
    const Expr fitted = flatten(matmul(known({rows, 3}), b - a));
    const Expr x = known({rows});
    const Expr y = select(x > 0.0, fitted / x, a * x + 3.0) - x * (by_group - known({rows})) / 4.0 + by_group;
    CHECK_FALSE(linear::AffineRows::of(y + exp(fitted), inputs));
    CHECK_FALSE(linear::AffineRows::of(y * a, inputs));

    const std::vector<double> point = normals(rng, 9);
    exec::Machine machine(exec::Program(inputs, {&y, 1}));
    for (std::size_t i = 0, first = 0; i < inputs.size(); first += inputs[i++]->size)
      std::copy_n(&point[first], inputs[i]->size, machine.input(i).begin());
    machine.run();
    const auto affine = linear::AffineRows::of(y, inputs);
    REQUIRE(affine);
    linear::Row row;
    for (std::size_t i = 0; i < rows; ++i) {
      affine->read(i, row);
      CHECK(value_at(row, point) == doctest::Approx(machine.output(0)[i]).epsilon(1e-11));
      CHECK(row.entries.size() == 5);
      CHECK(row.entries.size() <= affine->widest());
    }
  }
}

TEST_CASE("a triangle of many columns keeps their products, and drops those that the others explain") {
  constexpr std::size_t height = 150;
  constexpr std::size_t width = 75;
  Rng rng(3);
  std::vector<double> columns = normals(rng, height * width);
  const auto at = [&](std::size_t i, std::size_t j) -> double& { return columns[j * height + i]; };
  for (std::size_t i = 0; i < height; ++i) {
    at(i, 0) = 1;
    at(i, 5) = 0;
    at(i, 40) = 2 * at(i, 3);
    at(i, 70) = std::round(8 * at(i, 70));
  }
  const std::vector<double> plain = columns;
  for (std::size_t i = 0; i < height; ++i) at(i, 70) += 1e9;
  const std::vector<double> triangle = linear::triangle_of(columns, width);
  for (const std::size_t j : {5, 40}) CHECK(triangle[j * width + j] == 0);
  // Without the row of the ones, the products are those of the centred columns, whatever their offsets.
  const auto mean = [&](std::size_t j) {
    return std::reduce(&plain[j * height], &plain[j * height] + height) / height;
  };
  for (std::size_t j = 1; j < width; j += 3) {
    for (std::size_t k = 1; k <= j; k += 3) {
      double expected = -(mean(j) * mean(k) * height);
      double found = 0;
      for (std::size_t i = 0; i < height; ++i) expected += plain[j * height + i] * plain[k * height + i];
      for (std::size_t i = 1; i < width; ++i) found += triangle[i * width + j] * triangle[i * width + k];
      CHECK(found == doctest::Approx(expected).epsilon(j == 70 || k == 70 ? 1e-5 : 1e-11));
    }
  }
}

TEST_CASE("fewer rows have the same sum of squares for each kind") {
  constexpr std::size_t count = 15'000;
  Rng rng(2);
  const std::vector<double> numbers = normals(rng, 2 * count);
  const auto source = [&](std::size_t i, linear::Row& row) {
    row = {1e6 + numbers[i], {{0, 1}, {i < 2 ? 3 : 1 + position(i % 2), numbers[count + i]}}};
    return position(i % 3 == 0);
  };
  const std::array point{-1e6, 0.3, -0.2, 2.0};
  std::array<double, 2> before{};
  linear::Row row;
  for (std::size_t i = 0; i < count; ++i) {
    const std::int32_t kind = source(i, row);
    before[kind] += std::pow(value_at(row, point), 2);
  }
  std::array<double, 2> after{};
  std::size_t kept = 0;
  REQUIRE(linear::fewer_rows(count, 2, source, [&](const linear::Row& fewer, std::int32_t kind) {
    after[kind] += std::pow(value_at(fewer, point), 2);
    ++kept;
  }));
  CHECK(kept == 4 * 2 + 2 + 2);
  for (const int kind : {0, 1}) CHECK(after[kind] == doctest::Approx(before[kind]).epsilon(1e-9));
  CHECK_FALSE(linear::fewer_rows(12, 2, source, [](const linear::Row&, std::int32_t) { FAIL("a row"); }));
}
