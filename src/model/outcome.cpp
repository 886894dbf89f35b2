#include "model/outcome.hpp"

#include <algorithm>
#include <cmath>

#include "model/lowering/outcome_names.hpp"
#include "model/lowering/stages.hpp"

namespace bmi::model {

bool OutcomeNames::has_numbered_labels() const {
  return !categories.empty() &&
         std::ranges::none_of(category_numbers, [](double x) { return std::isnan(x); });
}

std::string OutcomeNames::name(std::size_t element) const {
  return variable(element).element_name(place_of[element]);
}

std::optional<Location> OutcomeNames::locate(std::size_t element) const {
  const std::vector<data::ColumnPtr>& columns = arrays[array_of[element]].columns;
  if (columns.empty()) return {};
  const std::size_t place = place_of[element];
  return columns[place % columns.size()]->locate(place / columns.size());
}

OutcomeNames OutcomeNames::restricted_to(const Positions& elements) const {
  OutcomeNames some{.arrays = arrays, .categories = categories, .category_numbers = category_numbers};
  for (const std::int32_t element : elements) {
    some.array_of.push_back(array_of[element]);
    some.place_of.push_back(place_of[element]);
  }
  return some;
}

NamedModel lower_with_names(const syntax::Program& program, const data::Catalogue& catalogue) {
  Context context{program, catalogue, {std::make_shared<graph::Graph>()}};
  lower_statements(context);
  complete_posterior(context);
  std::vector<OutcomeNames> outcomes;
  for (const Site& site : context.model.sites)
    outcomes.push_back(site.role == Site::Role::observed ? name_outcomes(context, site) : OutcomeNames{});
  return {std::move(context.model), std::move(outcomes)};
}

}  // namespace bmi::model
