#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "dist/distribution.hpp"

// Distributions written as text, and the table that tests/reference/distributions.py makes of them.

namespace bmi::dist::testing {

struct Array {
  Shape shape;
  std::vector<double> values;

  Array repeated(std::size_t times) const;
};

/// A distribution whose arguments are plain numbers. Those that were left out have no values.
struct Specification {
  const Family* family = nullptr;
  std::vector<Array> args;
  std::vector<Specification> parts;
};

struct Point {
  Array x;
  double log_density = 0;
  std::vector<double> log_tails;  ///< The cdf and the ccdf, or neither.
};

struct Case {
  std::string text;
  Specification specification;
  bool is_extreme = false;
  std::vector<Point> points;
  std::vector<std::pair<double, double>> quantiles;
  std::vector<Array> outside;
  Array means;
  Array mean_squares;
};

const std::vector<Case>& reference_cases();

/// A number, or the likes of "[ 0 1 ]".
Array read_array(std::istream& in);

/// From the likes of "truncated ( lower 0 normal ( mean [ 0 1 ] sd 2 ) )".
Specification parse(const std::string& text);

Expr constant(Graph& graph, const Array& array);
Distribution with_constants(Graph& graph, const Specification& specification);

/// Inputs, with the values that they take.
struct Unknowns {
  std::vector<Expr> inputs;
  std::vector<Array> values;

  Expr add(Graph& graph, const Array& value, graph::Range range = {});
  std::vector<double> evaluate(Expr x) const;
};

/// Whether two numbers agree to `tolerance` times the larger of `floor` and their size.
bool close(double found, double expected, double tolerance = 1e-9, double floor = 1);

}  // namespace bmi::dist::testing
