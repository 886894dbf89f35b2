#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/catalogue.hpp"
#include "model/model.hpp"
#include "syntax/tree.hpp"

namespace bmi::model {

/// What the elements of an observed site's value are called, and where in the data they were written.
struct OutcomeNames {
  /// A whole array that the site observes some of: `y` for `y[2..n]`, or `log(y)`.
  struct Array {
    Variable names;                        ///< It has no value.
    std::vector<data::ColumnPtr> columns;  ///< Element i is in `columns[i % columns.size()]`, if in any.
  };
  std::vector<Array> arrays;  ///< Several for `[a, b] ~ …`.
  Positions array_of;         ///< For each element of the site.
  Positions place_of;         ///< Its place in that array.

  /// A categorical distribution's labels, which outcomes count from 1, and the number that each spells or
  /// NaN.
  std::vector<std::string> categories;
  std::vector<double> category_numbers;

  bool has_numbered_labels() const;

  const Variable& variable(std::size_t element) const { return arrays[array_of[element]].names; }
  std::string name(std::size_t element) const;  ///< "y[3]"

  /// Empty for inline data. It is slow, and for messages.
  std::optional<Location> locate(std::size_t element) const;

  OutcomeNames restricted_to(const Positions& elements) const;
};

struct NamedModel {
  Model model;
  std::vector<OutcomeNames> outcomes;  ///< For each site; empty unless it is observed.
};

/// `lower`, with the names of the outcomes.
NamedModel lower_with_names(const syntax::Program& program, const data::Catalogue& catalogue);

}  // namespace bmi::model
