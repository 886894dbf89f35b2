#include "plan/prediction/reports.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/parallel.hpp"

namespace bmi::plan {
namespace {

/// The items at the places in `order`, moved out of `items`.
template <typename Item>
std::vector<Item> taken(std::vector<Item>& items, std::span<const std::size_t> order) {
  std::vector<Item> result;
  result.reserve(order.size());
  for (const std::size_t i : order) result.push_back(std::move(items[i]));
  return result;
}

}  // namespace

ColumnSummariser::ColumnSummariser(const Fit& fit, const Options& options)
    : summariser_({fit.draws.chains, fit.draws.per_chain,
                   fit.method != Method::nuts && fit.method != Method::mh, options.interval, options.hdi,
                   true}),
      threads_(options.threads) {}

std::vector<Quantity> ColumnSummariser::operator()(const Columns& columns, const graph::Range& range) const {
  constexpr std::size_t per_task = 32;
  std::vector<Quantity> quantities(columns.size());
  parallel_for((columns.size() + per_task - 1) / per_task, threads_, [&](std::size_t task) {
    stats::Summariser own(summariser_);
    for (std::size_t i = task * per_task; i < std::min(columns.size(), (task + 1) * per_task); ++i)
      own.summarise(columns[i], kind_of(range), quantities[i]);
  });
  return quantities;
}

void add_reports(const Predictor& predictor, Variables reports, bool keep_draws, const Options& options,
                 Fit& fit) {
  const ColumnSummariser summarise(fit, options);
  for (const model::Variable* report : reports) {
    predictor.sweep(report->value, [&](std::size_t first, Columns& columns) {
      std::vector<Quantity> quantities = summarise(columns, report->value->range);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        name_quantity(quantities[i], *report, first + i);
        if (keep_draws) fit.draws.columns.push_back({quantities[i].name, std::move(columns[i])});
        fit.quantities.push_back(std::move(quantities[i]));
      }
      return !options.stop.stop_requested();
    });
  }
}

void extend_with_reports(const model::Generative& generative, const model::Model& fitted, Variables reports,
                         const Options& options, Fit& fit) {
  const std::vector<graph::Expr> wanted = values_of(reports);
  const Predictor predictor(generative, {fit.draws, fitted}, wanted, options);
  Fit added{.method = fit.method, .draws = {fit.draws.chains, fit.draws.per_chain}};
  add_reports(predictor, reports, true, options, added);
  warn_of_undefined(added.quantities, fit.warnings);
  fit.draws.columns.insert(fit.draws.columns.begin() + std::ssize(fit.quantities),
                           std::make_move_iterator(added.draws.columns.begin()),
                           std::make_move_iterator(added.draws.columns.end()));
  std::ranges::move(added.quantities, std::back_inserter(fit.quantities));
}

void keep_only(Variables variables, Fit& fit) {
  std::unordered_map<std::string, std::vector<std::size_t>> places;
  for (std::size_t i = 0; i < fit.quantities.size(); ++i) places[fit.quantities[i].variable].push_back(i);
  std::vector<std::size_t> order;
  for (const model::Variable* variable : variables)
    std::ranges::copy(places[variable->name], std::back_inserter(order));
  const std::size_t count = fit.quantities.size();
  fit.quantities = taken(fit.quantities, order);
  if (fit.draws.columns.empty()) return;
  for (std::size_t i = count; i < fit.draws.columns.size(); ++i) order.push_back(i);
  fit.draws.columns = taken(fit.draws.columns, order);
}

void warn_of_undefined(std::span<const Quantity> quantities, std::vector<std::string>& warnings) {
  std::string_view last;
  for (const Quantity& quantity : quantities) {
    if (!std::isnan(quantity.median) || quantity.variable == last) continue;
    last = quantity.variable;
    warnings.push_back(format(
        "{} is not a number in some draws, so it has no summary. Look for a missing value that it needs, "
        "an argument outside its domain, or the log or the root of a negative value.",
        quantity.name));
  }
}

model::Model all_variables(const model::Model& fitted, const model::Generative& generative) {
  model::Model all;
  std::ranges::remove_copy_if(fitted.variables, std::back_inserter(all.variables),
                              &model::Variable::is_report);
  std::ranges::copy_if(generative.model.variables, std::back_inserter(all.variables),
                       &model::Variable::is_report);
  return all;
}

}  // namespace bmi::plan
