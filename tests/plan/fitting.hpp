#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "bmi/infer.hpp"

namespace bmi::test {

inline Fit fit(const std::string& text, const Options& options = {}) {
  return infer(Model::compile(text, "m.bm"), Data(), options);
}

/// As `fit`, but never by quadrature, which leaves a model to the chains if it has starting values, even
/// none.
inline Fit fit_by_chains(const std::string& text, Options options = {}) {
  if (!options.init) options.init.emplace();
  return fit(text, options);
}

inline bool mentions(const std::vector<std::string>& sentences, const std::string& words) {
  return std::ranges::any_of(sentences,
                             [&](const std::string& s) { return s.find(words) != std::string::npos; });
}

/// The fit is trusted, and its mean of `name` is within four Monte Carlo standard errors of `expected`.
inline void check_mean(const Fit& result, const std::string& name, double expected) {
  const Quantity& quantity = result.quantity(name);
  INFO(name, " has mean ", quantity.mean, " ± ", quantity.mcse, ", against ", expected);
  CHECK(result.trusted);
  CHECK(std::abs(quantity.mean - expected) <= 4 * quantity.mcse);
}

/// It has no closed form, and two dimensions that are easy.
inline const std::string robust_mean =
    "data y = [1.2, 2.9, 2.2, 1.7, 2.4]\nmu ~ normal(0, 5)\ns ~ gamma(4, 4)\ny ~ student_t(4, mu, s)\n";

}  // namespace bmi::test
