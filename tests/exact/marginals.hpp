#pragma once

#include <vector>

#include "exact/solve.hpp"

namespace bmi::test {

inline std::vector<exact::Posterior::Marginal> all_marginals(const exact::Posterior& posterior,
                                                             graph::Expr value,
                                                             exact::IntervalChoice interval = {}) {
  std::vector<exact::Posterior::Marginal> all;
  posterior.marginals(value, interval,
                      [&](exact::Posterior::Marginal one) { all.push_back(std::move(one)); });
  return all;
}

}  // namespace bmi::test
