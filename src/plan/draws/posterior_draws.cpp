#include "plan/draws/posterior_draws.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "plan/given.hpp"

namespace bmi::plan {
namespace {

[[noreturn]] void fail_lacking(const model::Variable& parameter, std::size_t element) {
  fail(parameter.where, format("there are no draws of {}", parameter.element_name(element)),
       format("fit with bmi run --out, and with {} among any names of --keep{}", parameter.name,
              parameter.axes.empty() ? "" : "; in R, read the file with check.names = FALSE"));
}

}  // namespace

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
      if (place >= 0 && !columns_[place]) fail_lacking(parameter, element);
    }
  }
}

void PosteriorDraws::read(std::size_t draw, std::span<double> unknowns) const {
  std::ranges::transform(columns_, unknowns.begin(),
                         [draw](const double* column) { return column ? column[draw] : undefined; });
}

void require_columns(const model::Variable& parameter, const Draws& draws) {
  std::unordered_set<std::string_view> names;
  for (const Draws::Column& column : draws.columns) {
    if (column.name.starts_with(parameter.name)) names.insert(column.name);
  }
  for (std::size_t element = 0; element < parameter.value->size; ++element) {
    if (!names.contains(parameter.element_name(element))) fail_lacking(parameter, element);
  }
}

}  // namespace bmi::plan
