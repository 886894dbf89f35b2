#include "model/censoring.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::model {
namespace {

using graph::infinity;

/// A column with more distinct values than this is a measurement, and not a status.
constexpr std::size_t most_statuses = 16;

/// The value of a status column that stands for each way of seeing an outcome; NaN where none does.
struct Statuses {
  double exact = std::nan("");
  double at_most = std::nan("");
  double at_least = std::nan("");
};

/// The share of the outcomes that `bound` applies to, when the status is `value` in every row.
double share_bounded(Expr bound, Expr status, double value) {
  if (!bound) return 0;
  graph::Substitution everywhere;
  everywhere.replace(status, graph::filled(*status->graph, value, status->shape));
  const Values bounds = exec::evaluate(everywhere(bound));
  const auto count = std::ranges::count_if(*bounds, [](double x) { return !std::isinf(x); });
  return static_cast<double>(count) / static_cast<double>(bounds->size());
}

Statuses statuses_of(const Outcome& outcome, const DataName& status) {
  std::set<double> values;
  for (const double value : *status.given.value->values) {
    if (!std::isnan(value)) values.insert(value);
    if (values.size() > most_statuses) return {};
  }
  std::vector<double> candidates(values.begin(), values.end());
  if (status.given_labels.empty()) candidates.insert(candidates.begin(), {0, 1});

  Statuses found;
  for (const double value : candidates) {  // Those that the data use come last, and win.
    const double below = share_bounded(outcome.lower, status.given.value, value);
    const double above = share_bounded(outcome.upper, status.given.value, value);
    if (below == 0 && above == 0) found.exact = value;
    if (below == 1 && above == 0) found.at_most = value;
    if (below == 0 && above == 1) found.at_least = value;
  }
  return found;
}

/// `bound` as the data have it, or `none` where the outcome is missing.
Expr as_given(Expr bound, const Shape& shape, double none) {
  std::vector<double> values = exec::evaluate(graph::broadcast(bound, shape))->copy();
  std::ranges::replace_if(values, [](double x) { return std::isnan(x); }, none);
  return bound->graph->constant(shape, std::move(values));
}

/// Gives the site its bounds back, and writes down in `status` which of them each draw met.
void censor(Site& site, const Outcome& outcome, DataName& status, const Statuses& statuses) {
  const Expr value = outcome.value;
  std::vector<Expr>& bounds = site.distribution.args;
  Expr seen = graph::filled(*value->graph, statuses.exact, value->shape);
  if (outcome.lower) {
    bounds[0] = as_given(outcome.lower, value->shape, -infinity);
    seen = select(value <= bounds[0], statuses.at_most, seen);
  }
  if (outcome.upper) {
    bounds[1] = as_given(outcome.upper, value->shape, infinity);
    seen = select(value >= bounds[1], statuses.at_least, seen);
  }

  const Expr before = status.drawn ? status.drawn : status.given.value;
  Positions source = graph::tabulate(before->size, std::identity{});
  std::int32_t next = graph::position(before->size);
  for (const std::int32_t cell : outcome.names.place_of) source[cell] = next++;
  status.drawn = graph::gather(graph::concat(std::array{before, seen}), std::move(source), before->shape);
  status.drawn_labels = status.given_labels;
  status.is_told_by_condition = !status.given_labels.empty();
}

}  // namespace

void restore_censoring(Simulation& simulation) {
  std::vector<DataName*> given;
  for (DataName& name : simulation.names) {
    if (!name.drawn) given.push_back(&name);
  }
  for (const Outcome& outcome : simulation.generative.outcomes) {
    if (!outcome.lower && !outcome.upper) continue;
    Site& site = *std::ranges::find(simulation.generative.model.sites, outcome.value, &Site::value);
    std::size_t cells = 1;
    for (const AxisLabels& axis : outcome.names.arrays.front().names.axes) cells *= axis.size;

    Statuses statuses;
    const auto status = std::ranges::find_if(given, [&](const DataName* name) {
      const auto reads = [&](Expr bound) { return bound && graph::depends_on(bound, name->given.value); };
      if (name->given.value->size != cells || !(reads(outcome.lower) || reads(outcome.upper))) return false;
      statuses = statuses_of(outcome, *name);
      return !std::isnan(statuses.exact);
    });
    if (status == given.end() || outcome.names.arrays.size() > 1) {
      fail(
          site.where,
          format("a data set cannot be simulated, because the bounds of {} are made from the outcome itself, "
                 "and no one column says which values are exact",
                 site.name),
          "use such a column, as in upper = if(event, inf, time), or give the bounds a column of their own");
    }
    censor(site, outcome, **status, statuses);
  }
}

}  // namespace bmi::model
