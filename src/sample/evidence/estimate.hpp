#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace bmi::sample {

/// The log of the total mass of a density, estimated from draws.
struct MassEstimate {
  double log_mass = std::nan("");
  double error = std::nan("");  ///< Its standard error.
  std::size_t draws = 0;        ///< Over all the chains.
  std::size_t rungs = 0;        ///< Under tempering.

  /// Why neither figure can be believed; empty if they can.
  std::string doubt = "it was stopped before it had enough draws";
};

/// The draws of each round of estimation, over all the chains.
inline constexpr std::array<std::size_t, 3> estimation_rounds{4000, 16'000, 64'000};

/// A chain needs so many draws for its autocorrelation to be judged.
inline constexpr std::size_t shortest_estimating_chain = 100;

/// An error is found by linearising, which fails beyond this.
inline constexpr double largest_credible_error = 0.3;

/// Whether another round is not worth its cost, after so many arithmetic operations: the error may be 0.01
/// while they take a moment, and 0.1 when they take a minute.
inline bool is_settled(const MassEstimate& estimate, double operations) {
  return estimate.doubt.empty() &&
         estimate.error <= std::clamp(0.01 * std::cbrt(operations / 1e8), 0.01, 0.1);
}

}  // namespace bmi::sample
