#include "plan/markov/chains.hpp"

#include <algorithm>
#include <array>

#include "base/parallel.hpp"
#include "plan/markov/pilot.hpp"
#include "plan/options.hpp"
#include "stats/summary.hpp"

namespace bmi::plan {
namespace {

/// The coordinates of a batch of draws number at most this.
constexpr std::size_t batch_budget = std::size_t{1} << 21;

/// Drawn even when the time is up, so that there is something to show.
constexpr std::size_t fewest_draws = 10;

/// Metropolis-Hastings has only the first few of these.
constexpr std::array column_names{"lp__",         "accept_stat__", "stepsize__", "treedepth__",
                                  "n_leapfrog__", "divergent__",   "energy__"};
constexpr std::size_t metropolis_columns = 3;
constexpr std::size_t independence_columns = 2;

std::array<double, column_names.size()> columns_of(const sample::Transition& t) {
  return {t.log_density,
          t.acceptance,
          t.step_size,
          static_cast<double>(t.depth),
          static_cast<double>(t.leapfrogs),
          t.divergent ? 1.0 : 0.0,
          t.energy};
}

}  // namespace

MemoryClaim claim_for_chains(const Problem& problem, std::size_t dimension) {
  constexpr std::size_t points_per_chain = 64;  // The deepest trajectory's, and the metric's.
  const auto chains = static_cast<std::size_t>(problem.options.chains);
  const std::size_t draws = chains * problem.options.draws.value_or(default_draws);
  const std::size_t numbers =
      chains * points_per_chain * dimension + 2 * std::min(batch_budget, draws * dimension);
  MemoryClaim claim =
      claim_memory(static_cast<double>(numbers * sizeof(double)), {"the samplers", "use fewer chains"});
  const std::size_t columns = target::total_size(values_of(problem.kept)) + column_names.size();
  require_memory(bytes_for_draws(columns, draws), memory_for_draws);
  return claim;
}

Chains::Chains(const Problem& problem, const target::Target& target, const Readout& readout, Method method,
               std::unique_ptr<sample::Sampler> sampler)
    : problem_(problem),
      target_(target),
      readout_(readout),
      sampler_columns_(method == Method::nuts ? column_names.size() : metropolis_columns),
      sampler_(std::move(sampler)),
      table_(problem.kept, static_cast<std::size_t>(problem.options.chains),
             std::vector<std::string>(column_names.begin(), column_names.begin() + sampler_columns_)) {}

void Chains::extend_to(std::size_t per_chain) {
  const std::size_t batch =
      std::max(batch_budget / (table_.draws().chains * target_.dimension()), fewest_draws);
  std::size_t done = length();
  const Deadline counted = problem_.deadline.in_stage("sampling", (per_chain - done) * table_.draws().chains);
  table_.resize(per_chain);
  while (done < per_chain) {
    const std::size_t wanted = std::min(batch, per_chain - done);
    std::vector<sample::Trace> traces = sampler_->draw(wanted, counted);
    const bool timed_out = traces.front().size() < wanted;
    if (timed_out && done + traces.front().size() < fewest_draws && !counted.is_cancelled()) {
      traces = sampler_->draw(std::min(wanted, fewest_draws), counted.without_time_limit());
    }
    record(traces, done);
    done += traces.front().size();
    if (recent_.empty() || traces.front().size() >= recent_.front().size()) recent_ = std::move(traces);
    if (timed_out) break;
  }
  table_.resize(done);
  counted.throw_if_cancelled();
}

void Chains::record(std::span<const sample::Trace> traces, std::size_t first) {
  parallel_for(traces.size(), problem_.options.threads, [&](std::size_t chain) {
    const sample::Trace& trace = traces[chain];
    readout_.record(table_, chain, first, trace);
    for (std::size_t which = 0; which < sampler_columns_; ++which) {
      const std::span<double> column = table_.sampler_column(which, chain).subspan(first);
      for (std::size_t draw = 0; draw < trace.size(); ++draw)
        column[draw] = columns_of(trace.transitions[draw])[which];
    }
  });
  for (const sample::Trace& trace : traces) {
    for (const sample::Transition& transition : trace.transitions) {
      divergences_ += transition.divergent ? 1 : 0;
      walls_met_ += transition.met_wall ? 1 : 0;
      renewals_ += transition.renewed ? 1 : 0;
    }
  }
}

void Chains::keep_independence_columns(Draws& draws) {
  draws.columns.resize(draws.columns.size() - column_names.size() + independence_columns);
}

std::vector<sample::Point> Chains::typical() const { return spread_over(recent_); }

Quantity Chains::log_density() const {
  const Draws& draws = table_.draws();
  const Draws::Column& column = draws.columns[draws.columns.size() - sampler_columns_];
  Quantity quantity{.name = column.name};
  stats::Summariser({draws.chains, draws.per_chain})
      .summarise(column.values, stats::Values::continuous, quantity);
  return quantity;
}

}  // namespace bmi::plan
