#pragma once

#include <optional>

#include "graph/traverse.hpp"
#include "model/lowering/frame.hpp"
#include "model/lowering/value.hpp"

namespace bmi::model {

/// Some elements of an array: row-major positions in an array of shape `extents`, which may be larger than
/// the array is so far. They run pass by pass, with `per_pass` in each.
struct Elements {
  Shape extents;
  Positions positions;
  std::size_t per_pass = 0;
};

/// A name with brackets on the left of `=` or `~`: an array that is given one piece after another.
class Piecewise {
 public:
  Piecewise(std::string name, Axes axes);

  /// As far as they are given so far. An axis of positions grows until it is closed.
  const Axes& axes() const { return axes_; }

  /// Records that the whole of an axis has been used, so that it must not grow.
  void close(std::size_t axis) { closed_[axis] = true; }

  bool has(const Elements& elements) const;

  /// Gives each of `elements` the matching element of `values`. Throws if one was given before.
  void give(const Elements& elements, Expr values, const Moment& when, Span where);

  /// The values of `elements`, as a vector. Throws unless each was given before its pass of `when`.
  Expr take(const Elements& elements, const Moment& when, Span where) const;

  /// All the elements; this closes every axis.
  Value whole(const Moment& when, Span where);

  /// Ends a loop: replaces what stood for its carried values, and forgets its passes.
  void settle(graph::Substitution& carried);

 private:
  struct Piece {
    Expr values;
    std::int32_t first = 0;  ///< The serial number of its first element.
    std::size_t per_pass = 0;
    Moment when;
    Span where;
  };

  /// Where each element is in `serials_`, or -1 if it is beyond.
  std::vector<std::int64_t> slots(const Elements& elements) const;
  void grow(const Shape& extents, Span where);
  std::size_t piece_holding(std::int32_t serial) const;
  std::string element_name(const Elements& elements, std::size_t which) const;

  std::string name_;
  Axes axes_;
  std::vector<bool> closed_;
  Shape capacity_;
  Positions serials_;  ///< A grid of shape `capacity_`: each element's place among all the pieces', or -1.
  std::vector<Piece> pieces_;
  std::size_t settled_ = 0;
  std::optional<Value> whole_;
};

}  // namespace bmi::model
