#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dist/family.hpp"
#include "model/lowering/axis.hpp"

namespace bmi::model {

struct DistributionCall;

/// What an expression of the language means: an array with its axes, or a distribution.
struct Value {
  Expr expr;
  Axes axes;

  /// It differs between the passes of a loop, and `expr` has a first axis for them that `axes` omits.
  bool per_pass = false;

  /// When set, the elements are labels and `expr` holds their codes.
  LevelsPtr levels;

  /// When set, this is a distribution and the other members are empty.
  std::shared_ptr<const DistributionCall> distribution;

  /// How many of the last axes belong to one argument or outcome of a distribution, and are not broadcast.
  std::size_t core = 0;

  bool is_axis = false;       ///< A range, `levels(…)`, `cols(…)` or `rows(…)`: it lists its own axis.
  bool is_condition = false;  ///< A comparison, so as an index it filters.
  bool is_total = false;      ///< A scalar made by reducing an array.

  /// Of a range, or a variable that runs over one: where the range is written.
  std::optional<std::size_t> counter;

  /// For new rows, `length(x)` keeps its fitted value as a number, like any summary, but a size must follow
  /// the rows at hand. Where the two differ, this is the size.
  Expr as_size;
  bool is_length = false;  ///< It is the length itself, with no arithmetic.

  /// For use as a size, an index or the end of a range.
  Value for_size() const { return as_size ? Value{as_size} : *this; }

  /// The elements in one pass.
  std::size_t size() const { return size_of(shape_of(axes)); }

  /// A column of one row, which also serves as a scalar.
  bool is_one_row() const {
    return axes.size() == core + 1 && axes[0].kind == Axis::Kind::rows && axes[0].size == 1;
  }
};

/// A distribution as it was written, before its arguments are broadcast to what it describes.
struct DistributionCall {
  const dist::Family* family = nullptr;
  std::vector<Value> args;
  std::vector<Span> arg_spans;
  std::vector<Value> parts;
  Span where;
};

/// `value` without its first axis, which has one element.
Value drop_first_axis(Value value);

}  // namespace bmi::model
