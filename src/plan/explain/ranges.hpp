#pragma once

#include <string>

#include "dist/distribution.hpp"

namespace bmi::plan {

/// Where a parameter lives.
struct DescribedRange {
  double lower = 0;  ///< The least that any element can be.
  double upper = 0;
  std::string words;  ///< "positive", "whole numbers from 1 to 3"
};

/// `value` is the parameter, and `support` is that of its prior.
DescribedRange describe_range(graph::Expr value, const dist::Support& support);

}  // namespace bmi::plan
