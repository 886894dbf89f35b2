#include "gaussian/step_cost.hpp"

#include <cmath>

#include "exec/array_steps.hpp"
#include "graph/traverse.hpp"

namespace bmi::gaussian {
namespace {

using graph::Expr;

// A leapfrog step costs a gradient, which is a few times the density, and the sampler's own work.
constexpr double gradient_ratio = 3;
constexpr double operations_per_step = 3000;
constexpr double operations_per_dimension = 80;

/// The steps for an effective draw grow as the fourth root of the dimension, once there are a few.
constexpr double few_dimensions = 8;

/// A draw by quadrature takes under two values of the density, and one of NUTS several gradients.
constexpr double gain_from_quadrature = 5;

}  // namespace

double dimension_of(const model::Model& model) {
  double dimension = 0;
  for (const Expr unknown : model.unknowns())
    dimension += unknown->range.whole ? 0 : static_cast<double>(unknown->size);
  return dimension;
}

double cost_of_step(const model::Model& model) {
  std::vector<Expr> densities;
  for (const model::Site& site : model.sites) densities.push_back(site.log_density);
  double operations = 0;
  for (const Expr node : graph::topological_order(densities))
    operations += node->varies ? exec::operation_count(node) : 0;
  return operations_per_step + operations_per_dimension * dimension_of(model) + gradient_ratio * operations;
}

double gain_from_removing(double removed, double dimension, std::size_t quadrature_limit) {
  const double left = dimension - removed;
  return std::pow((few_dimensions + dimension) / (few_dimensions + left), 0.25) *
         (left <= static_cast<double>(quadrature_limit) ? gain_from_quadrature : 1);
}

}  // namespace bmi::gaussian
