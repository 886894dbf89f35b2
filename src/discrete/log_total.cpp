#include "discrete/log_total.hpp"

#include <algorithm>

#include "graph/build.hpp"

namespace bmi::discrete {
namespace {

using graph::index;
using Bucket = graph::Elimination::Bucket;

constexpr std::size_t fewest_variables = 32;
constexpr std::int32_t most_states = 16;
constexpr std::int32_t most_factors = 8;

std::int32_t factor_count(const Bucket& bucket) { return bucket.end_factor - bucket.first_factor; }

/// Whether there are many variables of one form, none of which shares a factor with another.
bool is_mixture(const graph::Elimination& plan) {
  if (plan.buckets.size() < fewest_variables || !plan.parents.empty()) return false;
  const Bucket& first = plan.buckets.front();
  return first.states <= most_states && factor_count(first) > 0 && factor_count(first) <= most_factors &&
         std::ranges::all_of(plan.buckets, [&](const Bucket& bucket) {
           return bucket.states == first.states && factor_count(bucket) == factor_count(first);
         });
}

/// As arithmetic on arrays, which the executor fuses with the work on the tables. Variables that have the
/// same tables are summed once.
Expr log_total_of_mixture(const graph::Elimination& plan, Expr log_tables) {
  const std::size_t states = index(plan.buckets.front().states);
  const std::size_t factors = index(factor_count(plan.buckets.front()));
  const Positions tables = graph::tabulate(plan.buckets.size() * factors, [&](std::size_t i) {
    return plan.factors[index(plan.buckets[i / factors].first_factor) + i % factors].first;
  });
  const Distinct alike = distinct_rows(tables, plan.buckets.size());
  const std::size_t rows = alike.firsts.size();
  std::vector<double> counts(rows);
  for (const std::int32_t row : alike.class_of) ++counts[index(row)];

  graph::Graph& graph = *log_tables->graph;
  Expr joint = graph.constant(0);
  for (std::size_t factor = 0; factor < factors; ++factor) {
    const auto cell = [&](std::size_t i) {
      return index(tables[index(alike.firsts[i / states]) * factors + factor]) + i % states;
    };
    joint = joint + gather(log_tables, graph::tabulate(rows * states, cell), {rows, states});
  }
  const Expr possible = select(equal(joint, joint), joint, -graph::infinity);
  return sum(graph.constant({rows}, std::move(counts)) * log_sum_exp_last(possible));
}

}  // namespace

Expr log_total(const Sum& sum) {
  return sum.rest + (is_mixture(*sum.plan) ? log_total_of_mixture(*sum.plan, sum.log_tables)
                                           : log_sum_of_products(sum.plan, sum.log_tables));
}

}  // namespace bmi::discrete
