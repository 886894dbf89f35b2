#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "exec/program.hpp"

namespace bmi::stats {

/// How well the rest of the data predict one unit.
struct LeftOut {
  double elpd = 0;      ///< The log predictive density, given the rest.
  double fitted = 0;    ///< The same, given all the data.
  double pareto_k = 0;  ///< Of the importance ratios: -inf if they are bounded, inf if they cannot be judged.
  double largest_weight = 1;  ///< The share of the heaviest draw, before smoothing.
};

/// Leave-one-out by Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry 2024). It
/// holds scratch space, so each thread works on its own.
class Psis {
 public:
  /// For so many draws, whose effective size is `efficiency` times that.
  Psis(std::size_t draws, double efficiency);

  /// The largest Pareto k at which an estimate can be believed.
  double k_limit() const;

  /// From the log likelihood of the unit at each posterior draw.
  LeftOut leave_out(std::span<const double> log_likelihoods);

 private:
  std::span<const double> largest_of(std::span<const double> ratios);

  exec::Machine weights_;
  std::vector<double> candidates_;
  std::vector<double> exceedances_;
  std::vector<double> log_survivals_;  ///< At the expected ranks of the tail's draws.
};

/// The Pareto k of the upper tail of some positive values, as `Psis` finds it.
double pareto_k(std::span<const double> values);

}  // namespace bmi::stats
