#include "plan/calibration/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/diagnostic.hpp"
#include "exact/reasons.hpp"
#include "math/special.hpp"
#include "stats/ranks.hpp"

namespace bmi::plan {
namespace {

using Test = Calibration::Test;

/// A method that fails on more of the data sets than this cannot be relied on, whatever its ranks.
constexpr double tolerable_failures = 0.05;

std::vector<double> ranks_of(std::span<const Replicate> replicates, std::size_t quantity) {
  std::vector<double> ranks;
  for (const Replicate& replicate : replicates) {
    if (!replicate.ranks.empty() && !std::isnan(replicate.ranks[quantity]))
      ranks.push_back(replicate.ranks[quantity]);
  }
  return ranks;
}

void describe(Test& test, std::span<const double> ranks, const stats::Uniformity& uniformity) {
  const auto is_central = [](double rank) { return rank > 0.05 && rank < 0.95; };
  test.bias = -uniformity.mean;
  test.width = 1 / uniformity.sd;
  test.coverage =
      static_cast<double>(std::ranges::count_if(ranks, is_central)) / static_cast<double>(ranks.size());
  for (const double rank : ranks) ++test.histogram.at(static_cast<std::size_t>(rank * test.histogram.size()));
}

/// What is wrong with a posterior whose ranks have failed.
std::string fault_of(const stats::Uniformity& uniformity, double level) {
  std::vector<std::string> faults;
  if (uniformity.p_mean < level) faults.emplace_back(uniformity.mean < 0 ? "too high" : "too low");
  if (uniformity.p_sd < level) faults.emplace_back(uniformity.sd > 1 ? "too narrow" : "too wide");
  return faults.empty() ? "misshapen" : join(faults, " and ");
}

void test_ranks(std::span<const std::string> names, std::span<const Replicate> replicates,
                Calibration& result) {
  std::vector<std::pair<std::size_t, stats::Uniformity>> tested;
  std::vector<double> p_values;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::vector<double> ranks = ranks_of(replicates, i);
    Test& test = result.quantities.emplace_back(
        Test{.name = names[i], .replicates = ranks.size(), .verdict = "not tested"});
    if (ranks.size() < 2) continue;
    const stats::Uniformity& uniformity = tested.emplace_back(i, stats::test_uniformity(ranks)).second;
    describe(test, ranks, uniformity);
    p_values.push_back(uniformity.p_value());
  }

  const std::vector<double> adjusted = stats::holm_adjusted(p_values);
  std::map<std::string, std::vector<std::string>> by_fault;
  for (std::size_t k = 0; k < tested.size(); ++k) {
    Test& test = result.quantities[tested[k].first];
    test.p_value = adjusted[k];
    test.passed = test.p_value >= result.level;
    test.verdict = test.passed ? "calibrated" : fault_of(tested[k].second, result.level);
    if (!test.passed) by_fault[test.verdict].push_back(test.name);
  }
  for (const auto& [fault, quantities] : by_fault)
    result.warnings.push_back(format("The posterior of {} is {}.", exact::listed(quantities), fault));

  if (tested.empty()) return void(result.warnings.emplace_back("There were too few fits to test."));
  if (!by_fault.empty()) return;
  // The shift in the mean score that the strictest of Holm's thresholds finds four times in five.
  const double threshold = result.level / (6 * static_cast<double>(tested.size()));
  const auto count =
      static_cast<double>(std::ranges::max(result.quantities, {}, &Test::replicates).replicates);
  result.notes.push_back(
      format("A bias of under {:.2g} sds could have escaped. Four times the replicates would halve that.",
             (math::probit(0.8) - math::probit(threshold)) / std::sqrt(count)));
}

void count_fits(std::span<const Replicate> replicates, Calibration& result) {
  std::map<Method, std::size_t> methods;
  std::size_t unfitted = 0;
  for (const Replicate& replicate : replicates) {
    ++(replicate.ranks.empty() ? unfitted : methods[replicate.method]);
    if (!replicate.failure.empty())
      result.failures.push_back({replicate.number, replicate.seed, replicate.method, replicate.failure});
  }
  for (const auto& [method, count] : methods) result.methods.push_back({method, count});
  if (result.failures.empty()) return;

  std::vector<std::string> clauses;
  if (unfitted > 0) clauses.push_back(format("{} had no fit", unfitted));
  if (const std::size_t doubted = result.failures.size() - unfitted; doubted > 0)
    clauses.push_back(
        format("{} had a fit that failed its own checks, and was ranked all the same", doubted));
  const bool is_tolerable = static_cast<double>(result.failures.size()) <=
                            tolerable_failures * static_cast<double>(replicates.size());
  (is_tolerable ? result.notes : result.warnings)
      .push_back(format("Of {}, {}.{}", count_of(replicates.size(), "replicate"), join(clauses, ", and "),
                        is_tolerable ? "" : " Priors that allow absurd data are a common cause."));
}

}  // namespace

Calibration judge(std::span<const std::string> quantities, std::span<const Replicate> replicates,
                  double level) {
  std::set<std::size_t> numbers;
  for (const Replicate& replicate : replicates) {
    const auto is_rank = [](double rank) { return std::isnan(rank) || (rank > 0 && rank < 1); };
    const bool fits = replicate.ranks.empty() || replicate.ranks.size() == quantities.size();
    if (!fits || !std::ranges::all_of(replicate.ranks, is_rank))
      fail_usage(
          format("replicate {} does not have a rank between 0 and 1 for each quantity", replicate.number));
    if (!numbers.insert(replicate.number).second)
      fail_usage(format("replicate {} is given twice", replicate.number));
  }
  Calibration result{.replicates = replicates.size(), .level = level};
  test_ranks(quantities, replicates, result);
  count_fits(replicates, result);
  result.passed = result.warnings.empty();
  return result;
}

}  // namespace bmi::plan
