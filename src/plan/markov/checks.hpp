#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "bmi/fit.hpp"

namespace bmi::plan {

// The limits of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), for four chains.
inline constexpr double max_rhat = 1.01;
inline constexpr double min_ess = 400;

/// How well the chains have mixed, over every quantity that is not constant.
class Mixing {
 public:
  explicit Mixing(std::span<const Quantity> quantities);

  bool passes() const { return disagreeing_.empty() && scarce_.empty(); }
  double worst_rhat() const { return worst_rhat_; }
  double worst_ess() const { return worst_ess_; }

  /// Whether the chains disagree by more than chance, as when warm-up ended too soon.
  bool is_unsettled() const { return worst_rhat_ > 1.1; }

  /// By about what factor the chains must lengthen to pass, if they are mixing at all.
  double shortfall() const;

  /// Whether so many divergent transitions, in so many draws, suggest a region that the chains cannot enter.
  bool divergences_matter(std::size_t divergences, std::size_t draws) const;

  /// A sentence for each check that fails, naming the worst quantities.
  std::vector<std::string> warnings() const;

 private:
  struct Failure {
    std::string name;
    double figure;
  };

  std::vector<Failure> disagreeing_;  ///< The worst first.
  std::vector<Failure> scarce_;
  double worst_rhat_ = 1;
  double worst_ess_ = std::numeric_limits<double>::infinity();
};

}  // namespace bmi::plan
