#pragma once

#include <span>

#include "graph/rotations.hpp"

// Carries out `graph::Rotations` in memory that the caller owns. Nothing here allocates.

namespace bmi::exec {

void rotate(const graph::Rotations& plan, const double* entries, double* slots);

/// See `graph::log_gaussian_integral`. It is NaN if R is singular.
double log_gaussian_integral(const graph::Rotations& plan, const double* slots);

/// Its gradient in the entries. `scratch` has as many elements as `slots`.
void gaussian_integral_slope(const graph::Rotations& plan, const double* slots, double* scratch, double* out);

/// Turns standard normals z, one for each unknown, into the u for which Ru + c = z: a draw from the density
/// proportional to exp(-|Au + b|² / 2).
void draw_gaussian(const graph::Rotations& plan, const double* slots, std::span<const double> z,
                   std::span<double> u);

}  // namespace bmi::exec
