#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "bmi/quantity.hpp"

namespace bmi::stats {

/// How the draws of every quantity are laid out, and what to report of them.
struct SummaryOptions {
  std::size_t chains = 1;
  std::size_t per_chain = 0;
  bool independent = false;  ///< Not from Markov chains: R-hat and ESS do not apply, and cost nothing.
  double interval = 0.95;
  bool hdi = false;
  bool sketch = false;  ///< Set each quantity's `cdf` too.
};

enum class Values {
  continuous,
  bounded,   ///< Continuous between finite ends, so that every moment exists.
  discrete,  ///< Counts, categories and conditions.
};

/// Summarises one quantity after another. It holds scratch space, so each thread works on a copy; copies
/// share their tables, which makes one copy for each block of quantities cheap.
class Summariser {
 public:
  explicit Summariser(const SummaryOptions& options);
  Summariser(const Summariser& other);
  Summariser& operator=(const Summariser&) = delete;
  ~Summariser();

  /// Sets `mean`, `sd`, `median`, `lower`, `upper`, `mcse`, `ess_bulk`, `ess_tail`, `rhat` and, for a
  /// discrete quantity with few values, `probabilities`, from the first chain's draws, then the second's, and
  /// so on.
  ///
  /// A figure that does not apply is `undefined`, so test for failure (`rhat > limit`), not for success:
  /// - a constant has `sd` and `mcse` 0, and no R-hat or ESS; nor have chains of fewer than 4 draws;
  /// - any NaN among the draws leaves every figure undefined;
  /// - infinite draws, or tails as heavy as a Cauchy's, leave the moments undefined, but not the quantiles,
  ///   R-hat or ESS, which use ranks.
  /// Chains that are each constant but differ have an infinite R-hat.
  void summarise(std::span<const double> draws, Values values, Quantity& quantity);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace bmi::stats
