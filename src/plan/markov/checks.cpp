#include "plan/markov/checks.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/format.hpp"

namespace bmi::plan {
namespace {

constexpr std::size_t most_named = 4;

/// At most one transition in so many may diverge, and one for so many effective draws. The second limit is
/// for funnels, whose neck slows the chains down so that they seldom come near enough to diverge.
constexpr double draws_per_divergence = 1000;
constexpr double ess_per_divergence = 500;

template <typename Failures>
std::string list_worst(const Failures& failures, int decimals) {
  std::vector<std::string> items;
  for (std::size_t i = 0; i < std::min(failures.size(), most_named); ++i) {
    items.push_back(format("{} ({:.{}f})", failures[i].name, failures[i].figure, decimals));
  }
  const std::size_t unnamed = failures.size() - items.size();
  return join(items) + (unnamed > 0 ? format(" and {} more", unnamed) : "");
}

}  // namespace

Mixing::Mixing(std::span<const Quantity> quantities) {
  for (const Quantity& quantity : quantities) {
    const double ess = std::fmin(quantity.ess_bulk, quantity.ess_tail);
    if (quantity.rhat > max_rhat) disagreeing_.push_back({quantity.name, quantity.rhat});
    if (ess < min_ess) scarce_.push_back({quantity.name, ess});
    worst_rhat_ = std::fmax(worst_rhat_, quantity.rhat);
    worst_ess_ = std::fmin(worst_ess_, ess);
  }
  std::ranges::stable_sort(disagreeing_, std::greater{}, &Failure::figure);
  std::ranges::stable_sort(scarce_, {}, &Failure::figure);
}

// Both the ESS and 1 / (R-hat - 1) grow in proportion to the length.
double Mixing::shortfall() const {
  return std::max(min_ess / worst_ess_, (worst_rhat_ - 1) / (max_rhat - 1));
}

std::vector<std::string> Mixing::warnings() const {
  std::vector<std::string> sentences;
  if (!disagreeing_.empty()) {
    sentences.push_back(
        format("The chains disagree: R-hat is above {} for {}.", max_rhat, list_worst(disagreeing_, 3)));
  }
  if (!scarce_.empty()) {
    sentences.push_back(
        format("The effective sample size is below {} for {}.", min_ess, list_worst(scarce_, 0)));
  }
  return sentences;
}

bool Mixing::divergences_matter(std::size_t divergences, std::size_t draws) const {
  return static_cast<double>(divergences) >
         std::min(static_cast<double>(draws) / draws_per_divergence, worst_ess_ / ess_per_divergence);
}

}  // namespace bmi::plan
