#include "exact/algebra/unknowns.hpp"

#include <algorithm>

#include "exec/program.hpp"
#include "graph/affine.hpp"
#include "graph/traverse.hpp"

namespace bmi::exact {

void LinearRows::add(double offset, std::span<const Entry> entries) {
  offsets_.push_back(offset);
  entries_.insert(entries_.end(), entries.begin(), entries.end());
  starts_.push_back(entries_.size());
}

Unknowns::Unknowns(const model::Model& model) {
  for (const model::Site& site : model.sites) {
    if (site.role != model::Site::Role::latent) continue;
    places_[site.value] = sites_.size();
    sites_.push_back(&site);
    firsts_.push_back(firsts_.back() + site.value->size);
  }
}

const model::Site& Unknowns::site_of(Column column) const {
  return *sites_[static_cast<std::size_t>(std::ranges::upper_bound(firsts_, column) - firsts_.begin() - 1)];
}

std::optional<LinearRows> Unknowns::linear_rows(Expr x) const {
  const std::vector<Expr> inputs = graph::inputs_of(x);
  const std::optional<graph::Affine> form = graph::affine_form(x, inputs);
  if (!form) return std::nullopt;

  std::vector<Column> columns;
  for (const Expr input : inputs) {
    const Column first = first_column(input);
    for (std::size_t i = 0; i < input->size; ++i) columns.push_back(first + i);
  }
  const Values offsets = exec::evaluate(form->offset);
  const Values coefficients = exec::evaluate(form->coefficients);
  LinearRows rows;
  std::vector<Entry> entries;
  for (std::size_t row = 0, k = 0; row < x->size; ++row) {
    entries.clear();
    for (; k < form->rows.size() && static_cast<std::size_t>(form->rows[k]) == row; ++k) {
      const double coefficient = (*coefficients)[k];
      if (coefficient != 0)
        entries.push_back({columns[static_cast<std::size_t>(form->columns[k])], coefficient});
    }
    rows.add((*offsets)[row], entries);
  }
  return rows;
}

}  // namespace bmi::exact
