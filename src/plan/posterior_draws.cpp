#include "plan/posterior_draws.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/diagnostic.hpp"
#include "plan/given.hpp"

namespace bmi::plan {

PosteriorDraws::PosteriorDraws(const model::Model& model, const Draws& draws)
    : model_(model),
      size_(draws.chains * draws.per_chain),
      places_(places_among_unknowns(model)),
      columns_(target::total_size(model.unknowns())) {
  std::unordered_map<std::string_view, const double*> by_name;
  for (const Draws::Column& column : draws.columns) {
    if (column.values.size() != size_)
      fail_usage(format("the column {} does not have one value for each draw", column.name));
    by_name.emplace(column.name, column.values.data());
  }
  for (std::size_t variable = 0; variable < places_.size(); ++variable) {
    for (std::size_t element = 0; element < places_[variable].size(); ++element) {
      const auto found = by_name.find(model.variables[variable].element_name(element));
      const std::int32_t place = places_[variable][element];
      if (place >= 0 && found != by_name.end()) columns_[place] = found->second;
    }
  }
}

void PosteriorDraws::require_all() const {
  for (std::size_t variable = 0; variable < places_.size(); ++variable) {
    const model::Variable& parameter = model_.variables[variable];
    for (std::size_t element = 0; element < places_[variable].size(); ++element) {
      const std::int32_t place = places_[variable][element];
      if (place < 0 || columns_[place]) continue;
      fail(parameter.where, format("there are no draws of {}", parameter.element_name(element)),
           format("fit without --keep, or with {} among the names kept", parameter.name));
    }
  }
}

void PosteriorDraws::read(std::size_t draw, std::span<double> unknowns) const {
  std::ranges::transform(columns_, unknowns.begin(),
                         [draw](const double* column) { return column ? column[draw] : undefined; });
}

}  // namespace bmi::plan
