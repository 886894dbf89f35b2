#include "sample/evidence/stepping_stones.hpp"

#include "base/parallel.hpp"
#include "sample/ensemble.hpp"
#include "stats/bridge.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

/// What one ladder has seen, scan by scan.
struct Record {
  std::vector<Point> excesses;  ///< By rung.
  std::size_t renewals = 0;

  std::size_t scans() const { return excesses.front().size(); }

  void add_scan(Ladder& ladder) {
    renewals += ladder.scan().renewed ? 1 : 0;
    for (std::size_t rung = 0; rung < excesses.size(); ++rung)
      excesses[rung].push_back(ladder.excesses()[rung]);
  }
};

// Swaps tie the rungs together, so their errors are added scan by scan, and the variance is that of the sum.
MassEstimate estimate_from(const Point& powers, std::span<const Record> records) {
  const std::size_t scans = std::ranges::min(records, {}, &Record::scans).scans();
  if (scans < shortest_estimating_chain) return {};
  MassEstimate estimate{.log_mass = 0, .draws = scans * records.size(), .rungs = powers.size(), .doubt = {}};
  Point influences(estimate.draws);
  for (std::size_t upper = 1; upper < powers.size(); ++upper) {
    const auto log_ratios = [&](std::size_t rung) {
      Point result;
      for (const Record& record : records) {
        for (const double excess : std::span(record.excesses[rung]).first(scans))
          result.push_back((powers[upper] - powers[upper - 1]) * excess);
      }
      return result;
    };
    const stats::Bridge stone(log_ratios(upper), log_ratios(upper - 1));
    estimate.log_mass += stone.log_ratio;
    stats::add_scaled(influences, 1, stone.denominator_terms);
    stats::add_scaled(influences, -1, stone.numerator_terms);
  }
  estimate.error = std::sqrt(stats::variance_of_mean(influences, records.size()));

  std::size_t renewals = 0;
  for (const Record& record : records) renewals += record.renewals;
  if (renewals < fewest_renewals || !(estimate.error <= largest_credible_error) ||
      std::isnan(estimate.log_mass))
    estimate.doubt = "too few draws came all the way up the ladder";
  return estimate;
}

}  // namespace

MassEstimate climb_stepping_stones(const Ascent& ascent, std::span<const Point> starts) {
  Tower tower = raise_tower(ascent, starts);
  std::vector<Record> records(starts.size(), {std::vector<Point>(tower.powers.size())});
  MassEstimate estimate;
  for (const std::size_t draws : estimation_rounds) {
    const std::size_t scans = std::max(draws / starts.size(), shortest_estimating_chain);
    parallel_for(starts.size(), ascent.threads, [&](std::size_t i) {
      while (records[i].scans() < scans && !ascent.deadline.has_passed())
        records[i].add_scan(tower.ladders[i]);
    });
    estimate = estimate_from(tower.powers, records);
    std::size_t steps = 0;
    for (const auto& rung : tower.rungs) steps += rung->evaluations();
    if (is_settled(estimate, static_cast<double>(steps) * cost_of_step(ascent.target))) break;
  }
  return estimate;
}

}  // namespace bmi::sample
