#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "model/model.hpp"

namespace bmi::exact {

using graph::Expr;

/// The number of one element among those of all the unknowns, one latent site after another.
using Column = std::size_t;

struct Entry {
  Column column;
  double coefficient;
};

/// Affine functions of the unknowns: each is its offset plus the sum over its entries.
class LinearRows {
 public:
  void add(double offset, std::span<const Entry> entries);

  std::size_t size() const { return offsets_.size(); }
  double offset(std::size_t row) const { return offsets_[row]; }
  std::span<const Entry> entries(std::size_t row) const {
    return std::span(entries_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }

 private:
  std::vector<double> offsets_;
  std::vector<std::size_t> starts_{0};
  std::vector<Entry> entries_;
};

/// Numbers the elements of a model's latent sites.
class Unknowns {
 public:
  explicit Unknowns(const model::Model& model);

  std::size_t size() const { return firsts_.back(); }
  std::span<const model::Site* const> sites() const { return sites_; }
  Column first_column(Expr input) const { return firsts_[places_.at(input)]; }
  const model::Site& site_of(Expr input) const { return *sites_[places_.at(input)]; }
  const model::Site& site_of(Column column) const;

  /// Those of the elements of some inputs, one input after another.
  std::vector<Column> columns_of(std::span<const Expr> inputs) const;

  /// A row for each element of `x`, if it is affine in the unknowns. No entry is 0.
  std::optional<LinearRows> linear_rows(Expr x) const;

 private:
  std::vector<const model::Site*> sites_;
  std::vector<Column> firsts_{0};
  std::unordered_map<Expr, std::size_t> places_;
};

}  // namespace bmi::exact
