#include "model/lowering/fitted.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "exec/program.hpp"
#include "graph/traverse.hpp"
#include "model/lowering/names.hpp"
#include "syntax/essence.hpp"

namespace bmi::model {
namespace {

std::vector<Expr> leaves_of(Expr x) {
  std::vector<Expr> leaves = graph::topological_order({&x, 1});
  std::erase_if(leaves, [](Expr node) { return node->op != graph::Op::data; });
  return leaves;
}

/// Whether `value` runs down the rows. A summary across one row belongs to that row, and is made afresh.
bool runs_down_rows(const Value& value) {
  if (value.axes.empty()) return false;
  const Axis& axis = value.axes[0];
  if (!axis.is_plain()) return axis.kind != Axis::Kind::columns;
  return axis.is_choice || std::ranges::any_of(leaves_of(value.expr), [&](Expr leaf) {
           return !leaf->shape.empty() && leaf->shape[0] == axis.size;
         });
}

bool mentions(std::string_view text, const std::string& name) {
  const auto is_in_name = [&](std::size_t at) {
    return at < text.size() &&
           std::string_view(" \t\r\n()[],=<>!+-*/^@.:").find(text[at]) == std::string_view::npos;
  };
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + name.size())) return true;
  }
  return false;
}

/// Adds to each pass's key the loop variables that choose its rows, as `g` does in `x[group == g]`.
void add_choosers(const Arguments& call, std::span<std::string> keys) {
  for (const Locals* locals = call.at.locals; locals; locals = locals->outer) {
    for (const auto& [name, local] : locals->names) {
      if (!mentions(call.where.text(), name)) continue;
      const Value chooser = look_up(call.at, name, call.where);
      if (!chooser.expr || chooser.expr->varies || !chooser.axes.empty()) continue;
      const Values values = exec::evaluate(chooser.expr);
      for (std::size_t pass = 0; pass < keys.size(); ++pass) {
        const double x = (*values)[pass % values->size()];
        keys[pass] += chooser.levels && x >= 0 ? "|" + chooser.levels->names()[static_cast<std::size_t>(x)]
                                               : format("|{}", x);
      }
    }
  }
}

/// Adds the data that are summarised, and the column of any matrix among them.
void add_sources(const Cells& cells, const Value& value, std::span<std::string> keys) {
  std::set<std::string> names;
  for (const Expr leaf : leaves_of(value.expr)) names.insert(cells.origin(leaf).name);
  for (std::size_t pass = 0; pass < keys.size(); ++pass) {
    for (const std::string& name : names) keys[pass] += "|" + name;
    const std::optional<Cell> cell =
        value.size() > 0 ? cells.behind(value.expr, pass * value.size()) : std::nullopt;
    if (cell && cell->leaf->shape.size() == 2)
      keys[pass] += format("|{}", cell->element % cell->leaf->shape[1]);
  }
}

/// What each pass summarises, in words that do not depend on the rows.
std::vector<std::string> keys_of(const Arguments& call, const Value& value, std::string_view part) {
  std::vector<std::string> keys(value.per_pass ? call.at.passes() : 1,
                                format("{}|{}|{}", call.at.statement, call.where.begin, part));
  if (value.axes[0].is_choice) {
    add_choosers(call, keys);
  } else {
    add_sources(call.at.context.cells, value, keys);
  }
  return keys;
}

}  // namespace

Fitted::Fitted(const syntax::Program& program) : essential_(syntax::essence_of(program).statements) {}

const std::vector<double>* Fitted::recall(const std::string& key, bool in_turn) {
  const auto found = summaries_.find(key);
  if (found == summaries_.end()) return nullptr;
  auto& [items, recalled] = found->second;
  if (items.size() == 1) return items.data();
  return in_turn && recalled < items.size() ? &items[recalled++] : nullptr;
}

Expr Fitted::summary(const Arguments& call, const Value& value, std::string_view part, const Shape& shape,
                     const std::function<Expr()>& compute) {
  // The weights of a post-stratification must add up over the rows that they weigh.
  const bool is_new_total = call.function == "sum" && is_for_reports(call.at.statement);
  if (value.expr->varies) {
    for (const Axis& axis : value.axes)
      call.at.context.row_order.note_tie(axis, call.at.statement, call.where);
    return compute();
  }
  return is_new_total || !runs_down_rows(value) ? compute() : remember(call, value, part, shape, compute);
}

Expr Fitted::length(const Arguments& call, const Value& value, Expr size) {
  if (value.per_pass || is_for_reports(call.at.statement) || !runs_down_rows(value)) return size;
  return remember(call, value, {}, {}, [size] { return size; });
}

Expr Fitted::remember(const Arguments& call, const Value& value, std::string_view part, const Shape& shape,
                      const std::function<Expr()>& compute) {
  const std::vector<std::string> keys = keys_of(call, value, part);
  if (keys.empty()) return compute();
  const std::size_t width = size_of(shape) / keys.size();

  if (!is_recalling_) {
    const Expr computed = compute();
    const Values values = exec::evaluate(computed);
    for (std::size_t pass = 0; pass < keys.size(); ++pass) {
      const auto own = std::span(*values).subspan(pass * width, width);
      auto& items = summaries_[keys[pass]].items;
      if (items.size() != 1 || !std::ranges::equal(items[0], own)) items.emplace_back(own.begin(), own.end());
    }
    return computed;
  }

  std::vector<double> values;
  Values own;
  for (std::size_t pass = 0; pass < keys.size(); ++pass) {
    const std::vector<double>* kept =
        recall(keys[pass], !value.per_pass && call.at.context.passes_one_by_one == 0);
    if (kept && kept->size() != width) kept = nullptr;
    if (!kept && !own) own = exec::evaluate(compute());
    std::copy_n(kept ? kept->data() : own->data() + pass * width, width, std::back_inserter(values));
  }
  return call.at.graph().constant(shape, std::move(values));
}

LevelsPtr Fitted::levels(const Scope& at, Span where, LevelsPtr found) {
  auto& items = levels_[format("{}|{}|{}", at.statement, where.begin, found->source())];
  if (!is_recalling_ && (items.empty() || items.back()->names() != found->names())) items.push_back(found);
  if (!is_recalling_ || items.size() != 1) return found;

  const Levels& fitted = *items[0];
  std::vector<std::string> names = fitted.names();
  std::vector<double> numbers = fitted.numbers();
  const Positions codes = fitted.codes_of(*found);
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] >= 0) continue;
    names.push_back(found->names()[i]);
    numbers.push_back(found->numbers()[i]);
  }
  if (names.size() == fitted.size()) return items[0];
  auto all = std::make_shared<const Levels>(std::move(names), std::move(numbers), fitted.source());
  seen_[all] = fitted.size();
  unseen_[fitted.source()].insert(all->names().begin() + static_cast<std::ptrdiff_t>(fitted.size()),
                                  all->names().end());
  return all;
}

std::vector<std::string> Fitted::notes() const {
  constexpr std::size_t most_listed = 5;
  std::vector<std::string> notes;
  for (const auto& [source, labels] : unseen_) {
    std::vector<std::string> listed;
    for (auto label = labels.begin(); label != labels.end() && listed.size() < most_listed; ++label)
      listed.push_back(format("'{}'", *label));
    notes.push_back(format("The new rows have {} of {} that the fit did not see: {}{}.",
                           count_of(labels.size(), "level"), source, join(listed),
                           labels.size() > most_listed ? " and others" : ""));
  }
  return notes;
}

std::size_t Fitted::seen_on(const Axis& axis) const {
  const auto found = seen_.find(axis.levels);
  return found == seen_.end() ? axis.size : found->second;
}

}  // namespace bmi::model
