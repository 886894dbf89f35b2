#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/options.hpp"
#include "data/column.hpp"
#include "model/model.hpp"
#include "target/flat.hpp"

namespace bmi::plan {

/// By parameter and element: its place among the elements of the unknowns, or -1 if it is computed from them.
std::vector<Positions> places_among_unknowns(const model::Model& model);

/// Values for a model's parameters, given by name: whole arrays in the order of their levels, or elements
/// such as `theta[A]`.
class GivenValues {
 public:
  /// Throws if a name is not a parameter's, or a value is not a number, has the wrong shape or is repeated.
  GivenValues(const model::Model& model, const Data& given);

  /// The elements of all the model's unknowns, with NaN for those that were not given.
  const target::Point& unknowns() const { return unknowns_; }

  /// Those of `some` of the unknowns alone, which are in the model's order.
  target::Point of(std::span<const graph::Expr> some) const;

  /// Which element of the unknowns an element of a variable is. None, if it is computed from them.
  std::optional<std::size_t> unknown_at(std::size_t variable, std::size_t element) const;

  /// Throws at the prior of the first parameter that lacks a value in one of `some` of the unknowns.
  void require(std::span<const graph::Expr> some) const;

  /// Throws at the first prior that does not allow the value given. It skips those that lack some value.
  void require_possible() const;

 private:
  void read(const data::Column& column);
  void assign(std::size_t variable, std::size_t element, double value, const data::Column& column);

  const model::Model& model_;
  target::Point unknowns_;
  std::vector<Positions> places_;
};

/// The elements of `unknowns` in `Options::init`, once checked; empty if it is unset.
target::Point initial_values(const model::Model& model, const Options& options,
                             std::span<const graph::Expr> unknowns);

}  // namespace bmi::plan
