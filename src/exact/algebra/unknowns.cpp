#include "exact/algebra/unknowns.hpp"

#include <algorithm>

#include "graph/traverse.hpp"
#include "linear/affine_rows.hpp"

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

std::vector<Column> Unknowns::columns_of(std::span<const Expr> inputs) const {
  std::vector<Column> columns;
  for (const Expr input : inputs) {
    const Column first = first_column(input);
    for (std::size_t i = 0; i < input->size; ++i) columns.push_back(first + i);
  }
  return columns;
}

std::optional<LinearRows> Unknowns::linear_rows(Expr x) const {
  const std::vector<Expr> inputs = graph::inputs_of(x);
  const std::optional<linear::AffineRows> affine = linear::AffineRows::of(x, inputs);
  if (!affine) return std::nullopt;

  const std::vector<Column> columns = columns_of(inputs);
  LinearRows rows;
  linear::Row row;
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < x->size; ++i) {
    affine->read(i, row);
    entries.clear();
    for (const auto [column, coefficient] : row.entries) {
      if (coefficient != 0) entries.push_back({columns[column], coefficient});
    }
    rows.add(row.offset, entries);
  }
  return rows;
}

}  // namespace bmi::exact
