#pragma once

#include <optional>

#include "model/generative.hpp"

namespace bmi::model {

/// One name of a `data` statement.
struct DataName {
  Variable given;                        ///< Its value is a data leaf.
  std::vector<data::ColumnPtr> columns;  ///< Element i is in `columns[i % columns.size()]`; none if inline.
  bool is_matrix = false;                ///< It was made by `columns(…)`.
  bool gives_levels = false;             ///< Its labels are the categories that it is drawn from.
  bool is_told_by_condition = false;     ///< What is drawn is a condition on its two labels.

  /// The numbers that take the place of the given ones, if any of its cells is drawn; else empty.
  Expr drawn;

  /// If there are any, the given values or the drawn ones are places among these, from 0.
  std::vector<std::string> given_labels;
  std::vector<std::string> drawn_labels;
};

/// A model that makes whole data sets.
struct Simulation {
  Generative generative;
  std::vector<DataName> names;  ///< In the order of their statements.
  Span factor;                  ///< The first, if there is one.
};

/// Wherever the model reads an outcome, as in a lag or an index, it reads the drawn value. Summaries such as
/// `mean(y)`, filters and the conditions of `if` statements stay as the data have them. An outcome that the
/// data lack has `rows` values if that is set, or the rows of the table, or the shape that its statements
/// imply.
Simulation lower_for_simulation(const syntax::Program& program, const data::Catalogue& catalogue,
                                std::optional<std::size_t> rows = {});

}  // namespace bmi::model
