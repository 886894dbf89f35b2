#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "sample/quadrature/search.hpp"
#include "sample/quadrature/tails.hpp"

namespace bmi::sample::quadrature {

inline constexpr std::size_t most_dimensions = 2;

struct Request {
  Place start{};  ///< Has a density.
  std::array<bool, 2> is_logarithm{};
  Scatter scatter;
  std::size_t chains = 4;
  std::size_t draws = 1000;  ///< Per chain.
  double allowance = 0;      ///< Of evaluations of the density.
  std::uint64_t seed = 1;
  int threads = 0;
  Deadline deadline;
};

struct Integral {
  std::vector<std::vector<Spot>> draws;  ///< By chain, and all independent.
  double log_mass = 0;
  double log_mass_error = 0;  ///< A standard error.
  std::size_t modes = 0;      ///< That hold a fair share of the mass.
  std::size_t cells = 0;
  std::vector<Tail> heavy_tails;
};

/// However few draws are asked for, so many are made to test the mesh.
inline constexpr std::size_t fewest_draws = 4000;

/// Integrates a density of one or two dimensions, and draws from it by rejection from under the roofs of a
/// mesh.
///
/// So the draws owe nothing to the mesh, provided that the roofs are above the density. Each proposal tests
/// that: after a breach the roof is raised and every draw is made afresh.
std::variant<Integral, Doubt> integrate(math::LogDensity& density, const Request& request);

}  // namespace bmi::sample::quadrature
