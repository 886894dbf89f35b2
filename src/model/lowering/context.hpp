#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "data/catalogue.hpp"
#include "model/lowering/cells.hpp"
#include "model/lowering/frame.hpp"
#include "model/lowering/piecewise.hpp"
#include "model/lowering/row_order.hpp"
#include "model/lowering/value.hpp"
#include "syntax/tree.hpp"

namespace bmi::model {

/// A name at the top level of the model.
struct Symbol {
  Span where;
  Value value;
  std::optional<Piecewise> array;  ///< In place of `value`.
  bool is_parameter = false;
  bool holds_conditions = false;  ///< Every piece of `array` is a condition.
  std::optional<Span> reported_at;
  bool is_used = false;
};

struct Function {
  const syntax::FunctionDefinition* definition = nullptr;
  std::size_t terms = 0;  ///< Its size, with the functions that it calls expanded.
  std::size_t depth = 0;
};

enum class Turn : std::uint8_t { unreached, then, otherwise };

/// Which way some `if` statements go, in each pass of the innermost loop around them.
using Course = std::map<const syntax::If*, std::vector<Turn>>;

/// The state of the outermost loop whose passes are being lowered together.
struct Loop {
  /// A use of elements that a later statement of the loop will give, in an earlier pass.
  struct Carried {
    Expr stand_in;
    std::string array;
    Elements elements;
    Moment when;
    Span where;
  };

  /// An `if` statement whose condition is known only once the loop has ended.
  struct Choice {
    const syntax::If* statement;
    Expr condition;
    Positions passes;  ///< Those that reach it, among the `passes_of_loop`.
    std::size_t passes_of_loop;
  };

  std::set<std::string> arrays;  ///< Those that its statements give elements of.
  std::vector<Carried> carried;
  std::optional<std::set<std::string>> rehearsed;  ///< In a rehearsal, the only names that are defined.
  Course guess;                                    ///< After one.
  std::vector<Choice> choices;
};

/// A column of labels that a categorical distribution observes.
struct Categories {
  Expr leaf;     ///< Stands for the column, with each label's place among the distribution's, from 1.
  Expr written;  ///< For each place, what the column's own leaf holds for that label.
  bool are_numbers = false;
};

/// What each `data` statement asks for.
using Requests = std::span<const std::vector<data::Request>>;

class Fitted;

/// Everything that the statements so far have built.
struct Context {
  const syntax::Program& program;
  const data::Catalogue& catalogue;
  Model model;  ///< Its sites have no densities yet, but for the factors.
  Cells cells;
  std::map<std::string, Symbol> symbols;
  std::map<std::string, Function> functions;
  std::map<const syntax::DataStatement*, data::Binding> bindings;
  std::unordered_map<Expr, Categories> categories;    ///< By the leaf of a column with missing labels.
  std::map<std::string, std::size_t> first_observed;  ///< Where the first `~` about each outcome begins.
  std::optional<Loop> loop;
  RowOrder row_order;
  bool an_index_may_miss = false;  ///< Some discrete index can name no element, which gives NaN.
  std::size_t parameter_elements = 0;
  std::size_t passes_one_by_one = 0;
  double pairs_compared = 0;
  std::unordered_map<Expr, LevelsPtr> category_labels;  ///< By the leaf that holds places among them.
  std::unordered_map<Expr, std::pair<Expr, Expr>> category_columns;  ///< Likewise: its column, and `written`.

  // For a model whose outcomes are to be drawn.
  bool draws_outcomes = false;
  bool replaces_outcomes = false;  ///< The model will read the draws in place of the cells that are there.
  std::function<std::vector<data::Binding>(Requests)> bind;  ///< If set, in place of the catalogue's own.
  Fitted* fitted = nullptr;                                  ///< What new rows take from the fitted ones.

  bool will_be_replaced(const std::string& name) const {
    return replaces_outcomes && first_observed.contains(name);
  }

  /// Tells the reader something, once.
  void note(std::string sentence) {
    if (std::ranges::count(model.notes, sentence) == 0) model.notes.push_back(std::move(sentence));
  }
};

/// A name that lives for one pass of a loop, or one call of a function.
struct Local {
  Span where;
  /// Branches give it in parts. For each pass: the part, or -1, and the pass within that part. Both are empty
  /// when one part covers every pass.
  std::vector<Value> parts;
  Positions part_of;
  Positions pass_in_part;
};

struct Locals {
  Locals* outer = nullptr;
  FramePtr frame;
  std::map<std::string, Local> names;
};

/// A column whose levels a statement is about, so that per-row values may stand for per-level ones.
struct Grouping {
  Axis rows;
  Axis levels;
  Positions codes;  ///< -1 where the cell is missing.
};

/// Where an expression stands. It is cheap to copy and alter.
struct Scope {
  Context& context;
  FramePtr frame;
  Locals* locals = nullptr;
  std::span<const Grouping> groupings;
  std::size_t statement = 0;

  graph::Graph& graph() const { return *context.model.graph; }
  std::size_t passes() const { return pass_count(frame); }
  Moment moment() const { return {frame, statement}; }

  Scope in(FramePtr inner) const { return {context, std::move(inner), locals, groupings, statement}; }
  Scope with(Locals& inner) const { return {context, inner.frame, &inner, groupings, statement}; }

  /// The shape of the expression of a value on these axes.
  Shape shape(const Axes& axes, bool per_pass) const {
    Shape shape = shape_of(axes);
    if (per_pass) shape.insert(shape.begin(), passes());
    return shape;
  }
};

}  // namespace bmi::model
