#pragma once

#include <string>
#include <utility>

#include "bmi/fit.hpp"

namespace bmi::examples {

/// A summary of a sample from a roughly normal posterior.
inline Quantity sampled(std::string name, double mean, double sd) {
  return {.name = name,
          .variable = name.substr(0, name.find('[')),
          .mean = mean,
          .sd = sd,
          .median = mean,
          .lower = mean - 2 * sd,
          .upper = mean + 2 * sd,
          .mcse = sd / 64,
          .ess_bulk = 4096,
          .ess_tail = 3000.4,
          .rhat = 1.0012};
}

inline Fit sampled_fit(std::vector<Quantity> quantities) {
  return {.method = Method::nuts,
          .reason = "There is no closed form.",
          .quantities = std::move(quantities),
          .draws = {.chains = 4, .per_chain = 1000},
          .warmup = 300};
}

}  // namespace bmi::examples
