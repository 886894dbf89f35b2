#pragma once

#include "model/lowering/selection.hpp"

namespace bmi::model {

/// `name[indices]` on the left of `=` or `~`: the elements that a statement gives.
class Target {
 public:
  Target(const Scope& at, const syntax::Index& index, Span where);

  /// The scope of the right side, in which per-row values may stand for per-level ones.
  Scope scope() const;

  /// Whether the elements have all been given already.
  bool is_given() const;

  /// The layout of the piece when the right side has the layout `right`, which supplies the axes of any `:`
  /// and any that go beyond the indices.
  Layout layout(const Layout& right) const;

  bool has_level_axis() const { return has_levels_; }

  /// Gives the elements `values`, which are on the axes of `layout` and then those of `event`.
  Symbol& give(const Layout& layout, const Axes& event, Expr values, bool are_conditions = false);

 private:
  void add_index(const syntax::Expr& written);
  [[noreturn]] void fail_open_axis() const;
  Selection select(Axes& axes, std::span<const Axis> supplied) const;

  const Scope& at_;
  std::string name_;
  Span where_;
  Axes axes_;                                       ///< Of the array, as far as the indices say.
  std::vector<std::optional<Selector>> selectors_;  ///< Empty for `:`.
  std::vector<Grouping> groupings_;
  bool has_levels_ = false;
};

}  // namespace bmi::model
