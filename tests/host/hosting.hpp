#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "bmi/bmi.hpp"

namespace bmi::test {

using Numbers = std::vector<double>;
using Words = std::vector<std::string>;

inline const std::string normal_mean = "data y\nmu ~ normal(0, 1)\ny ~ normal(mu, 1)\n";
inline const std::string robust_mean = "data y\nmu ~ normal(0, 5)\ny ~ student_t(4, mu, 1)\n";
inline const std::string schools =
    "data school, y\nmu ~ normal(0, 5)\ntheta[school] ~ normal(mu, 1)\ny ~ normal(theta[school], 1)\n";

inline Data file(std::string text, std::string name = "d.csv") {
  return Data().read(std::move(text), std::move(name));
}

/// All of a fit but the names and hashes of its inputs.
inline std::string figures(Fit fit) {
  fit.inputs.clear();
  return to_json(fit);
}

template <typename Work>
Diagnostic refusal(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.diagnostic();
  }
  FAIL("it was not refused");
  return {};
}

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace bmi::test
