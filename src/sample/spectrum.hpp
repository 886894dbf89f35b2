#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sample/metric.hpp"

namespace bmi::sample {

/// The principal axes of the posterior, from centred draws laid end to end. Empty if they cannot be found.
///
/// With the centred gradients at those draws, these are the axes of the matrix S that minimises the Fisher
/// divergence from a normal, S cov(gradients) S = cov(draws) (Seyboldt et al., arXiv 2603.18845). For a
/// normal target that is exact from any draws that span the space, however poorly the chain has mixed. A
/// `rank` under the dimension confines the search to that many of the widest and narrowest directions.
///
/// With no gradients, S is the covariance of the draws, and `rank` must be the dimension.
std::vector<Axis> principal_axes(std::size_t dimension, std::span<const double> draws,
                                 std::span<const double> gradients, std::size_t rank);

/// Roughly the arithmetic operations in `principal_axes`.
double principal_axes_cost(std::size_t dimension, std::size_t draws, std::size_t rank);

}  // namespace bmi::sample
