#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/lowering/builtin.hpp"

namespace bmi::model {

/// What new rows take from the fitted ones: summaries of the data, and levels. A lowering of the fitted rows
/// records them, and then a lowering of the new rows recalls them.
class Fitted {
 public:
  explicit Fitted(const syntax::Program& program);

  void start_recalling() { is_recalling_ = true; }
  bool is_recalling() const { return is_recalling_; }

  /// Whether a statement serves reports alone.
  bool is_for_reports(std::size_t statement) const { return !essential_.contains(statement); }

  /// A summary of `value`, of this shape, which `compute` gives for the rows at hand. `part` tells apart
  /// those of one call.
  Expr summary(const Arguments& call, const Value& value, std::string_view part, const Shape& shape,
               const std::function<Expr()>& compute);

  /// The length of `value` as a number, where `size` is that of the rows at hand.
  Expr length(const Arguments& call, const Value& value, Expr size);

  /// The fitted levels, and after them any of `found` that are unseen.
  LevelsPtr levels(const Scope& at, Span where, LevelsPtr found);

  /// They name the unseen levels, since a misspelt label would pass for one.
  std::vector<std::string> notes() const;

  /// How many elements of an axis the fitted rows had: its first so many.
  std::size_t seen_on(const Axis& axis) const;

 private:
  /// What one place in the model gave: several things only if they differ, as between calls of a function.
  struct Record {
    std::vector<std::vector<double>> items;
    std::size_t recalled = 0;
  };

  Expr remember(const Arguments& call, const Value& value, std::string_view part, const Shape& shape,
                const std::function<Expr()>& compute);
  const std::vector<double>* recall(const std::string& key, bool in_turn);

  std::set<std::size_t> essential_;
  bool is_recalling_ = false;
  std::map<std::string, Record> summaries_;
  std::map<std::string, std::vector<LevelsPtr>> levels_;
  std::map<LevelsPtr, std::size_t> seen_;
  std::map<std::string, std::set<std::string>> unseen_;  ///< By their source.
};

inline bool has_new_rows(const Context& context) { return context.fitted && context.fitted->is_recalling(); }

}  // namespace bmi::model
