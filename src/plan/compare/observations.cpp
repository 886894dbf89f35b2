#include "plan/compare/observations.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "exec/program.hpp"
#include "graph/build.hpp"

namespace bmi::plan {
namespace {

/// A label counts as the number that it spells, and a missing part of a multivariate outcome as 0.
std::vector<double> observed_values(const model::NamedModel& named) {
  std::vector<double> values;
  for (std::size_t i = 0; i < named.model.sites.size(); ++i) {
    const model::Site& site = named.model.sites[i];
    if (site.role != model::Site::Role::observed) continue;
    exec::Machine machine(exec::Program(named.model.unknowns(), {&site.value, 1}));
    machine.run();
    const std::vector<double>& numbers = named.outcomes[i].category_numbers;
    for (const double value : machine.output(0)) {
      const double spelt = numbers.empty() ? value : numbers[static_cast<std::size_t>(value) - 1];
      values.push_back(std::isnan(spelt) ? value : spelt);
    }
  }
  return values;
}

/// Two spellings of one formula may round differently.
bool are_alike(double a, double b) { return std::abs(a - b) <= 1e-12 * std::max(std::abs(a), std::abs(b)); }

/// Numbers the columns of files, and the arrays that are written in models, which have only their names.
using ArrayNumbers = std::map<std::pair<const data::Column*, std::string>, std::size_t>;

/// The array, the row, the value and the number of each observation, sorted.
auto by_cell(const model::NamedModel& named, std::span<const double> values, ArrayNumbers& numbers) {
  std::vector<std::tuple<std::size_t, std::size_t, double, std::int32_t>> cells;
  for (const auto [site, element] : observations_of(named.model)) {
    const model::OutcomeNames& names = named.outcomes[site];
    const auto& [variable, columns] = names.arrays[names.array_of[element]];
    const auto place = graph::index(names.place_of[element]);
    const auto array = columns.empty() ? ArrayNumbers::key_type(nullptr, variable.name)
                                       : ArrayNumbers::key_type(columns[place % columns.size()].get(), "");
    cells.emplace_back(numbers.try_emplace(array, numbers.size()).first->second,
                       place / std::max<std::size_t>(columns.size(), 1), values[cells.size()],
                       graph::position(cells.size()));
  }
  std::ranges::sort(cells);
  return cells;
}

}  // namespace

std::vector<Observation> observations_of(const model::Model& model) {
  std::vector<Observation> observations;
  for (std::uint32_t site = 0; site < model.sites.size(); ++site) {
    if (model.sites[site].role != model::Site::Role::observed) continue;
    for (std::uint32_t element = 0; element < model.sites[site].value->size; ++element)
      observations.push_back({site, element});
  }
  return observations;
}

std::optional<Positions> match_observations(const model::NamedModel& first, const model::NamedModel& other) {
  const std::vector<double> first_values = observed_values(first);
  const std::vector<double> other_values = observed_values(other);
  if (first_values.size() != other_values.size()) return {};
  Positions matches = graph::tabulate(first_values.size(), [](std::size_t i) { return i; });
  if (std::ranges::equal(first_values, other_values, are_alike)) return matches;

  ArrayNumbers numbers;
  const auto first_cells = by_cell(first, first_values, numbers);
  const auto other_cells = by_cell(other, other_values, numbers);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const auto [array, row, value, number] = first_cells[i];
    const auto [other_array, other_row, other_value, other_number] = other_cells[i];
    if (array != other_array || row != other_row || !are_alike(value, other_value)) return {};
    matches[other_number] = number;
  }
  return matches;
}

}  // namespace bmi::plan
