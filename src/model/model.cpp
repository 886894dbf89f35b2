#include "model/model.hpp"

#include <algorithm>

#include "base/format.hpp"

namespace bmi::model {

std::string AxisLabels::operator[](std::size_t position) const {
  return labels ? (*labels)[position] : std::to_string(position + 1);
}

std::vector<std::string> Variable::index(std::size_t element) const {
  std::vector<std::string> labels(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    labels[axis] = axes[axis][element % axes[axis].size];
    element /= axes[axis].size;
  }
  return labels;
}

std::string Variable::element_name(std::size_t element) const {
  return axes.empty() ? name : format("{}[{}]", name, join(index(element), ","));
}

std::vector<Expr> Model::unknowns() const {
  std::vector<Expr> values;
  for (const Site& site : sites) {
    if (site.role == Site::Role::latent) values.push_back(site.value);
  }
  return values;
}

bool Model::has_likelihood() const {
  return std::ranges::any_of(sites, [](const Site& site) { return site.role != Site::Role::latent; });
}

}  // namespace bmi::model
