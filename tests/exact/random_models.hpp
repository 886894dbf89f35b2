#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/rng.hpp"

namespace bmi::test {

/// Some statements of a conjugate model, with their posterior worked out from the textbook's updates.
struct Piece {
  std::string priors;  ///< With its data. Every name ends in $, to be replaced by a suffix.
  std::string likelihoods;
  std::string near_miss;  ///< One more likelihood, with which there is no closed form.
  std::size_t size = 0;   ///< The number of its unknowns.
  std::function<double(std::span<const double>)> log_posterior;
};

/// One of a random family, with random data, in a random spelling. It may call `times(a, b)`, a product.
Piece random_piece(Rng& rng);

}  // namespace bmi::test
