#include "plan/draws/draw_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/parallel.hpp"
#include "stats/summary.hpp"
#include "target/flat.hpp"

namespace bmi::plan {

stats::Values kind_of(const graph::Range& range) {
  if (range.whole) return stats::Values::discrete;
  return std::isfinite(range.upper - range.lower) ? stats::Values::bounded : stats::Values::continuous;
}

std::vector<graph::Expr> values_of(Variables variables) {
  std::vector<graph::Expr> values;
  for (const model::Variable* variable : variables) values.push_back(variable->value);
  return values;
}

void name_quantity(Quantity& quantity, const model::Variable& variable, std::size_t element) {
  quantity.name = variable.element_name(element);
  quantity.variable = variable.name;
  quantity.index = variable.index(element);
  quantity.is_report = variable.is_report;
  quantity.is_condition = variable.value->range.is_condition() && variable.value->varies;
}

std::vector<Quantity> named_quantities(Variables variables) {
  std::vector<Quantity> quantities;
  for (const model::Variable* variable : variables) {
    for (std::size_t i = 0; i < variable->value->size; ++i)
      name_quantity(quantities.emplace_back(), *variable, i);
  }
  return quantities;
}

double bytes_for_draws(std::size_t columns, std::size_t draws) {
  constexpr std::size_t scratch_columns = 8;
  return static_cast<double>(columns + scratch_columns) * static_cast<double>(draws) * sizeof(double);
}

DrawTable::DrawTable(Variables variables, std::size_t chains, std::span<const std::string> sampler_columns)
    : variables_(variables), draws_{.chains = chains} {
  for (const model::Variable* variable : variables) {
    for (std::size_t i = 0; i < variable->value->size; ++i)
      draws_.columns.push_back({variable->element_name(i)});
  }
  elements_ = draws_.columns.size();
  for (const std::string& name : sampler_columns) draws_.columns.push_back({name});
}

void DrawTable::resize(std::size_t per_chain) {
  if (per_chain == draws_.per_chain) return;
  claim_.reset();
  claim_ = claim_memory(bytes_for_draws(draws_.columns.size(), draws_.chains * per_chain), memory_for_draws);
  const std::size_t kept = std::min(per_chain, draws_.per_chain);
  for (Draws::Column& column : draws_.columns) {
    std::vector<double> values(draws_.chains * per_chain);
    for (std::size_t chain = 0; chain < draws_.chains; ++chain) {
      std::copy_n(column.values.data() + chain * draws_.per_chain, kept, values.data() + chain * per_chain);
    }
    column.values = std::move(values);
  }
  draws_.per_chain = per_chain;
}

double DrawTable::longest_affordable() const {
  constexpr double share_for_draws = 0.9;  // The rest is for the workspaces that record them.
  const double per_step = bytes_for_draws(draws_.columns.size(), draws_.chains);
  return static_cast<double>(draws_.per_chain) + share_for_draws * memory_left() / per_step;
}

void DrawTable::record(std::size_t chain, std::size_t first, std::size_t count, exec::Machine& machine,
                       const std::function<std::span<const double>(std::size_t)>& input) {
  // A few draws at a time, so that each column is written a cache line at once.
  constexpr std::size_t tile = 8;
  std::vector<double> rows(tile * elements_);
  for (std::size_t done = 0; done < count; done += tile) {
    const std::size_t height = std::min(tile, count - done);
    for (std::size_t row = 0; row < height; ++row) {
      target::load(machine, input(done + row));
      machine.run();
      target::unload(machine, std::span(rows).subspan(row * elements_, elements_));
    }
    for (std::size_t element = 0; element < elements_; ++element) {
      double* cells = draws_.columns[element].values.data() + chain * draws_.per_chain + first + done;
      for (std::size_t row = 0; row < height; ++row) cells[row] = rows[row * elements_ + element];
    }
  }
}

std::span<double> DrawTable::sampler_column(std::size_t which, std::size_t chain) {
  return std::span(draws_.columns[elements_ + which].values)
      .subspan(chain * draws_.per_chain, draws_.per_chain);
}

std::vector<Quantity> DrawTable::summarise(const Options& options, bool independent) const {
  std::vector<Quantity> quantities = named_quantities(variables_);
  std::vector<stats::Values> kinds;
  for (const model::Variable* variable : variables_) {
    kinds.resize(kinds.size() + variable->value->size, kind_of(variable->value->range));
  }

  const stats::Summariser shared(
      {draws_.chains, draws_.per_chain, independent, options.interval, options.hdi, true});
  const std::size_t block = std::clamp<std::size_t>(elements_ / 16, 1, 64);
  parallel_for((elements_ + block - 1) / block, options.threads, [&](std::size_t task) {
    stats::Summariser summariser(shared);
    for (std::size_t i = task * block; i < std::min(elements_, (task + 1) * block); ++i) {
      summariser.summarise(draws_.columns[i].values, kinds[i], quantities[i]);
    }
  });
  return quantities;
}

std::vector<std::string> DrawTable::undefined_warnings() const {
  std::vector<std::string> warnings;
  std::span<const Draws::Column> rest = draws_.columns;
  for (const model::Variable* variable : variables_) {
    for (const Draws::Column& column : rest.first(variable->value->size)) {
      const auto count = std::ranges::count_if(column.values, [](double x) { return std::isnan(x); });
      if (count == 0) continue;
      warnings.push_back(
          format("{} is not a number in {} of {} draws, so it has no summary. Look for the log or "
                 "the root of a negative value, or 0 / 0, and guard it with if(…).",
                 column.name, count, column.values.size()));
      break;
    }
    rest = rest.subspan(variable->value->size);
  }
  return warnings;
}

}  // namespace bmi::plan
