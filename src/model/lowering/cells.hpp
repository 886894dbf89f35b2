#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "data/column.hpp"
#include "model/lowering/axis.hpp"

namespace bmi::model {

/// An array seen as a choice of another's elements.
struct View {
  Expr base;
  graph::SharedPositions positions;  ///< Null for all of them, in order.

  static View of(Expr x);
  std::size_t operator[](std::size_t element) const { return positions ? (*positions)[element] : element; }
};

/// One element of a data leaf.
struct Cell {
  Expr leaf;
  std::size_t element = 0;
};

/// Ties the graph's data leaves to the cells that they came from.
class Cells {
 public:
  /// A data leaf. Element i is in `columns[i % columns.size()]`; inline data has no columns.
  struct Origin {
    std::string name;
    std::vector<data::ColumnPtr> columns;
  };

  Expr add(graph::Graph& graph, Shape shape, Values values, Origin origin);

  /// A copy of a leaf that claims nothing of its values, so that others can take their place.
  Expr without_range(Expr leaf);

  const Origin& origin(Expr leaf) const { return origins_.at(leaf); }

  /// A cell that an element of `x` is computed from, if it can be traced to one.
  std::optional<Cell> behind(Expr x, std::size_t element) const;

  /// A note that points at the cell behind an element, if that is in a file.
  std::vector<Note> point_at(Expr x, std::size_t element) const;

  /// The labels, as they were written, of a leaf that is one column.
  struct Written {
    LevelsPtr levels;
    Positions codes;
  };
  const Written& written(const data::ColumnPtr& column, const std::string& name);
  void rewrite(const data::ColumnPtr& column, const std::string& name, Written labels);

  bool any_missing() const { return !missing_.empty(); }

  /// For each element of `x`, a missing cell that it needs, as a number for `missing_cell`, or -1. It is
  /// empty when no element needs one.
  const Positions& missing_in(Expr x);
  Cell missing_cell(std::int32_t number) const { return missing_[number]; }

  /// Throws if any element of `x` needs a missing cell.
  void require_present(Expr x, Span where);
  [[noreturn]] void fail_missing(Cell cell, Span where, std::string hint) const;

 private:
  Expr enrol(Expr leaf, Origin origin);
  Positions trace_missing(Expr x) const;

  std::unordered_map<Expr, Origin> origins_;
  std::map<std::pair<const data::Column*, std::string>, Written> written_;
  std::vector<Cell> missing_;
  std::unordered_map<Expr, Positions> missing_in_;
};

bool depends_on_data(Expr x);

}  // namespace bmi::model
