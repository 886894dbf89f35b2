#pragma once

#include "model/model.hpp"

// What is gained and lost by integrating some parameters out, in arithmetic operations.

namespace bmi::gaussian {

/// How many continuous elements the unknowns have.
double dimension_of(const model::Model& model);

/// Of one leapfrog step.
double cost_of_step(const model::Model& model);

/// How many times fewer steps an effective draw takes, on account of its dimension alone, once so many
/// elements are `removed`. Quadrature takes the place of sampling if no more than `quadrature_limit` are
/// left.
double gain_from_removing(double removed, double dimension, std::size_t quadrature_limit);

}  // namespace bmi::gaussian
