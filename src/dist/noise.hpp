#pragma once

#include "base/rng.hpp"
#include "graph/elementwise.hpp"

namespace bmi::dist {

/// Arrays of independent random numbers, as leaves of a graph, so that a draw is written as a formula in
/// them. Their arguments must not vary.
struct Noise {
  using Expr = graph::Expr;
  using Operand = graph::Operand;

  /// One draw, given the values of its arguments. It must return, with NaN, if they are invalid.
  using Sampler = double (*)(Rng& rng, std::span<const double> arguments);

  graph::Graph& graph;
  Rng& rng;
  Shape shape;
  Expr totals;  ///< Of the outcomes that are vectors of counts.

  /// Noise for each element of an outcome with these axes.
  Noise for_elements(const Shape& event) const;

  Expr sample(Sampler sampler, std::initializer_list<Operand> arguments = {}) const;

  Expr uniform() const;
  Expr normal() const;
  Expr exponential() const;

  /// The log of a gamma draw with rate 1, which itself may underflow.
  Expr log_gamma(Operand gamma_shape) const;
  Expr log_chi_square(Expr df) const;
  Expr beta(Expr a, Expr b) const;
  Expr poisson(Expr rate) const;
  Expr binomial(Expr n, Expr p) const;

  /// The values of `x`, repeated if need be to fill `shape`.
  Values values(Expr x) const;
  Expr array(std::vector<double> elements) const;
};

double draw_log_gamma(Rng& rng, double shape);
double draw_binomial(Rng& rng, double n, double p);

}  // namespace bmi::dist
