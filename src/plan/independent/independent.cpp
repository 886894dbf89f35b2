#include "plan/independent/independent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/format.hpp"
#include "base/parallel.hpp"
#include "plan/maximum/maximum.hpp"
#include "plan/options.hpp"

namespace bmi::plan {
namespace {

// The most draws are made, unless that would store more numbers or take more operations than these budgets.
constexpr double most_draws = 100'000;
constexpr double fewest_draws = 4'000;
constexpr double storage_budget = 4e6;
constexpr double drawing_budget = 2e9;

/// Even the fewest are cut, where they would store more numbers than this.
constexpr double storage_limit = 4e7;

/// The draws are split between this many random streams, so that threads can share the work.
constexpr std::size_t streams = 8;

/// The operations that each stream does between looks at the clock, and the fewest draws that it makes.
constexpr double round_budget = 3e7;
constexpr double shortest_round = 50;

/// The share of a sum of squares above which one draw is said to dominate it.
constexpr double dominant_share = 0.1;

/// One chain's draws, which are made a block at a time.
struct Stream {
  Rng rng;
  std::vector<double> block;
  std::size_t used = 0;

  std::span<const double> next(const DrawSource& source, std::size_t wanted) {
    if (used == block.size()) {
      block = source.draw(rng, wanted);
      used = 0;
    }
    used += source.width;
    return std::span<const double>(block).subspan(used - source.width, source.width);
  }
};

/// The chains grow in rounds, so that they are of one length if the deadline cuts them short.
DrawTable draw_table(const Problem& problem, const DrawSource& source, Variables variables,
                     std::size_t chains, std::size_t per_chain, std::string_view purpose,
                     const Deadline& deadline) {
  const exec::Program program = source.compile(values_of(variables));
  DrawTable table(variables, chains);
  table.resize(per_chain);
  std::vector<Stream> all;
  for (std::size_t chain = 0; chain < chains; ++chain)
    all.push_back({Rng(problem.options.seed, purpose, chain)});

  const auto per_round = static_cast<std::size_t>(std::max(shortest_round, round_budget / (1 + source.cost)));
  const Deadline counted = deadline.in_stage("drawing", per_chain);
  std::size_t first = 0;
  do {
    const std::size_t count = std::min(per_round, per_chain - first);
    parallel_for(chains, problem.options.threads, [&](std::size_t chain) {
      exec::Machine machine(program);
      Stream stream = std::move(all[chain]);  // Side by side, they would share cache lines.
      table.record(chain, first, count, machine,
                   [&](std::size_t done) { return stream.next(source, per_chain - first - done); });
      all[chain] = std::move(stream);
    });
    first += count;
    counted.advance(count);
  } while (first < per_chain && !deadline.has_passed());
  if (first < per_chain) table.resize(first);
  return table;
}

void fill_gaps(Quantity& quantity, const Quantity& estimate) {
  // An exact moment that is undefined does not exist, whatever the draws make of it.
  if (quantity.mcse != 0) {
    quantity.mean = estimate.mean;
    quantity.sd = estimate.sd;
    quantity.mcse = estimate.mcse;
  }
  for (const auto figure : {&Quantity::median, &Quantity::lower, &Quantity::upper}) {
    if (std::isnan(quantity.*figure)) quantity.*figure = estimate.*figure;
  }
  if (quantity.probabilities.empty()) quantity.probabilities = estimate.probabilities;
  if (!quantity.cdf) quantity.cdf = estimate.cdf;
}

bool is_dominated(std::span<const double> draws, const Quantity& estimate) {
  const double limit = estimate.sd * std::sqrt(dominant_share * static_cast<double>(draws.size()));
  return estimate.sd > 0 && !estimate.is_condition &&
         std::ranges::any_of(draws, [&](double x) { return std::abs(x - estimate.mean) > limit; });
}

/// Variables that have some figure to be filled in.
struct Incomplete {
  std::vector<const model::Variable*> variables;
  std::vector<Quantity*> gaps;  ///< For each of their elements; null if it is complete.
};

/// The reports and yes-or-no parameters whose mean is an estimate from draws that were all the same. The
/// elements of other parameters may be fixed by their structure.
std::vector<std::string> never_varied(const Incomplete& group, std::span<const Quantity> estimates) {
  std::vector<std::string> names;
  std::size_t i = 0;
  for (const model::Variable* variable : group.variables) {
    const graph::Expr value = variable->value;
    const bool may_vary =
        value->varies && (variable->is_report || value->size == 1 || value->range.is_condition());
    for (const std::size_t end = i + value->size; i < end; ++i) {
      if (may_vary && group.gaps[i] && group.gaps[i]->mcse != 0 && estimates[i].sd == 0)
        names.push_back(estimates[i].name);
    }
  }
  return names;
}

std::size_t draws_per_stream(const Options& options, const DrawSource& source, std::size_t columns) {
  const double affordable =
      std::min({storage_budget / std::max(1.0, static_cast<double>(columns)),
                drawing_budget / (1 + source.cost), memory_left() / 2 / bytes_for_draws(columns, 1)});
  const double fewest =
      std::clamp(storage_limit / std::max(1.0, static_cast<double>(columns)), shortest_round, fewest_draws);
  const double asked = static_cast<double>(options.chains) * options.draws.value_or(0);
  return static_cast<std::size_t>(
      std::ceil(std::max(asked, std::clamp(affordable, fewest, most_draws)) / streams));
}

void complete(const Problem& problem, const DrawSource& source, const Incomplete& group, Fit& fit) {
  if (group.variables.empty()) return;
  const std::size_t per_stream = draws_per_stream(problem.options, source, group.gaps.size());
  const DrawTable table =
      draw_table(problem, source, group.variables, streams, per_stream, "figures", problem.deadline);
  const std::size_t count = table.draws().per_chain * streams;

  const std::vector<Quantity> estimates = table.summarise(problem.options, true);
  const std::vector<std::string> unmoved = never_varied(group, estimates);
  std::vector<std::string> dominated;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    if (!group.gaps[i]) continue;
    const bool is_new = dominated.empty() || dominated.back() != estimates[i].variable;
    if (is_new && group.gaps[i]->mcse != 0 && is_dominated(table.draws().columns[i].values, estimates[i])) {
      dominated.push_back(estimates[i].variable);
    }
    fill_gaps(*group.gaps[i], estimates[i]);
  }

  std::vector<std::string> names;
  for (const model::Variable* variable : group.variables) names.push_back(variable->name);
  fit.notes.push_back(format("The figures of {} that have no closed form come from {} independent draws.",
                             join(names), count));
  if (count < per_stream * streams && !problem.deadline.is_cancelled())
    fit.notes.emplace_back("The time limit cut those draws short.");
  if (!unmoved.empty()) {
    fit.notes.push_back(
        format("Every draw gave the same value of {}, so an mcse of 0 does not mean that it is exact. Other "
               "values may have a probability of up to about {:.1g}.",
               some_of(unmoved), 3 / static_cast<double>(count)));
  }
  if (!dominated.empty()) {
    fit.warnings.push_back(
        format("A few extreme draws dominate the mean, sd and mcse of {}, which may be far out or may not "
               "exist. The quantiles are sound.",
               join(dominated)));
  }
  for (std::string& warning : table.undefined_warnings()) fit.warnings.push_back(std::move(warning));
}

}  // namespace

void fill_from_draws(const Problem& problem, const DrawSource& source, const std::vector<bool>& has_gap,
                     Fit& fit) {
  if (problem.draws_only) return;
  Incomplete scalars;  // Apart, if a long array would cut their draws.
  Incomplete arrays;
  std::size_t next = 0;
  for (const model::Variable* variable : problem.kept) {
    const std::size_t first = std::exchange(next, next + variable->value->size);
    std::vector<Quantity*> gaps;
    for (std::size_t i = first; i < next; ++i) {
      if (!has_gap[i]) continue;
      gaps.resize(next - first);
      gaps[i - first] = &fit.quantities[i];
    }
    if (gaps.empty()) continue;
    Incomplete& group = gaps.size() == 1 ? scalars : arrays;
    group.variables.push_back(variable);
    group.gaps.insert(group.gaps.end(), gaps.begin(), gaps.end());
  }
  if (scalars.variables.empty() || arrays.variables.empty())
    return complete(problem, source, arrays.variables.empty() ? scalars : arrays, fit);

  const DrawSource for_scalars = source.narrowed ? source.narrowed(scalars.variables) : source;
  const bool is_too_dear_twice = for_scalars.cost * fewest_draws > drawing_budget;
  if (is_too_dear_twice ||
      draws_per_stream(problem.options, for_scalars, scalars.gaps.size()) ==
          draws_per_stream(problem.options, source, scalars.gaps.size() + arrays.gaps.size())) {
    std::ranges::copy(arrays.variables, std::back_inserter(scalars.variables));
    std::ranges::copy(arrays.gaps, std::back_inserter(scalars.gaps));
    return complete(problem, source, scalars, fit);
  }
  complete(problem, for_scalars, scalars, fit);
  complete(problem, source, arrays, fit);
}

void keep_draws(const Problem& problem, const DrawSource& source, Fit& fit) {
  const Options& options = problem.options;
  if (!options.draw_exact) return;
  const std::size_t per_chain = options.draws ? static_cast<std::size_t>(*options.draws) : default_draws;
  fit.draws = draw_table(problem, source, problem.kept, static_cast<std::size_t>(options.chains), per_chain,
                         "draws", problem.deadline.without_time_limit())
                  .release();
}

}  // namespace bmi::plan
