#include "model/lowering/convert.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "data/text.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "model/lowering/fitted.hpp"
#include "model/lowering/ranked.hpp"
#include "model/lowering/requirements.hpp"

namespace bmi::model {
namespace {

/// The column of a file that `x` is a choice of, if it is one.
data::ColumnPtr column_of(const Scope& at, Expr x) {
  const Expr base = View::of(x).base;
  if (base->op != graph::Op::data) return nullptr;
  const auto& columns = at.context.cells.origin(base).columns;
  return columns.size() == 1 ? columns[0] : nullptr;
}

void require_data(const Scope& at, Expr x, Span where, std::string_view what) {
  if (!x->varies) return;
  if (is_carried(at, x)) throw NeedsEarlierPasses{};
  const Expr unknown = graph::inputs_of(x).front();
  const auto site = std::ranges::find(at.context.model.sites, unknown, &Site::value);
  fail(where, format("{} may depend only on data, and this depends on the parameter '{}'", what, site->name),
       "to choose between values by a parameter, use if(condition, a, b)");
}

Coded code_numbers(std::span<const double> numbers, std::string source, Levels::Kind kind) {
  std::vector<double> distinct;
  std::ranges::copy_if(numbers, std::back_inserter(distinct), [](double x) { return !std::isnan(x); });
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  Positions codes;
  for (const double x : numbers) {
    codes.push_back(
        std::isnan(x) ? -1
                      : static_cast<std::int32_t>(std::ranges::lower_bound(distinct, x) - distinct.begin()));
  }
  std::vector<std::string> names;
  for (const double x : distinct) names.push_back(format("{}", x + 0.0));  // Adding 0 turns -0 into 0.
  return {std::make_shared<const Levels>(std::move(names), std::move(distinct), std::move(source), kind),
          std::move(codes)};
}

[[noreturn]] void fail_no_label(Span where) {
  fail(where, "this is not a number everywhere, so it cannot be a label");
}

/// A label may be missing, but not the result of arithmetic that has none.
Coded coded_or_missing(const Scope& at, const Value& value, Span where) {
  Coded labels = coded(at, value, where);
  if (View::of(value.expr).base->op == graph::Op::data) return labels;
  const Positions& missing = at.context.cells.missing_in(value.expr);
  for (std::size_t i = 0; i < labels.codes.size(); ++i) {
    if (labels.codes[i] < 0 && (missing.empty() || missing[i] < 0)) fail_no_label(where);
  }
  return labels;
}

Coded coded_and_present(const Scope& at, const Value& value, Span where) {
  Coded labels = coded(at, value, where);
  at.context.cells.require_present(value.expr, where);
  if (std::ranges::count(labels.codes, -1) > 0) fail_no_label(where);
  return labels;
}

/// Labels are compared as written, so the reader is told of any that look like one label typed in two ways.
void note_lookalikes(Context& context, const Levels& levels) {
  if (levels.are_numbers()) return;
  std::unordered_map<std::string, const std::string*> by_look;
  for (const std::string& label : levels.names()) {
    const std::string look = lower_case(label.substr(0, label.find_last_not_of(". ") + 1));
    if (const auto [first, is_new] = by_look.emplace(look, &label); !is_new) {
      return context.note(
          format("{} and {} are separate levels of {}. If they mean the same, write them alike.",
                 data::in_quotes(*first->second), data::in_quotes(label), levels.source()));
    }
  }
}

/// Whether labels are names, and not numbers with a slip in them.
bool are_words(const Levels& levels) {
  return std::ranges::all_of(levels.names(), [](const std::string& label) {
    return !label.empty() && label.find_first_of("0123456789#") == std::string::npos;
  });
}

std::string how_to_use_text(const Levels& levels) {
  return format(R"(for 0 or 1, write {0} == "{1}"; for an effect of each level, give b[{0}] a prior)",
                levels.source(), levels.names().back());
}

/// `labels` as a constant of codes in `levels`, with -1 for any that is not there.
Value recode(const Scope& at, Value value, const Coded& labels, const Levels& levels) {
  const Positions translation = levels.codes_of(*labels.levels);
  std::vector<double> codes;
  for (const std::int32_t code : labels.codes) codes.push_back(translation[code]);
  value.expr = at.graph().constant(value.expr->shape, std::move(codes));
  return value;
}

}  // namespace

void require_array(const Value& value, Span where) {
  if (!value.distribution) return;
  fail(where, format("{} is a distribution, and a value is needed here", value.distribution->family->name),
       "give a name this distribution with '~', or use log_density(d, x), cdf(d, x) or quantile(d, p); "
       "to blend two, write mixture([w, 1 - w], d1, d2)");
}

Value numeric(const Scope& at, Value value, Span where) {
  require_array(value, where);
  at.context.row_order.note_number(value);
  // A report's sums are over the new rows, so its lengths are too.
  if (value.as_size && value.is_length && at.context.fitted->is_for_reports(at.statement))
    return value.for_size();
  Value result{value.expr, std::move(value.axes), value.per_pass};
  result.is_total = value.is_total;
  result.as_size = value.as_size;
  if (!value.levels) return result;

  if (!value.levels->are_numbers()) {
    if (is_ranked(value))
      fail(where, format("'{}' has levels, and a number is needed here", where.text()),
           how_to_use_text(*value.levels));
    if (const data::ColumnPtr column = column_of(at, value.expr)) {
      Diagnostic fault = column->why_not_numbers();
      if (are_words(*value.levels)) fault.hint = how_to_use_text(*value.levels);
      fault.notes.push_back({where.locate(), "it is used as a number here"});
      throw Error(Error::Kind::input, std::move(fault));
    }
    fail(where, "this is text, and a number is needed here", "compare it with == to get 0 or 1");
  }
  result.expr = graph::gather(at.graph().constant({value.levels->size()}, value.levels->numbers()),
                              coded_and_present(at, value, where).codes, value.expr->shape);
  return result;
}

Value scalar(Value value, Span where, std::string_view what) {
  require_array(value, where);
  if (value.is_one_row()) return drop_first_axis(std::move(value));
  if (!value.axes.empty())
    fail(where, format("{} must be a single value, and this is {}", what, describe(value.axes)));
  return value;
}

bool is_carried(const Scope& at, Expr x) {
  if (!x->varies || !at.context.loop) return false;
  return std::ranges::any_of(graph::inputs_of(x), [&](Expr input) {
    return std::ranges::count(at.context.loop->carried, input, &Loop::Carried::stand_in) > 0;
  });
}

Values known(const Scope& at, Expr x, Span where, std::string_view what) {
  require_data(at, x, where, what);
  at.context.cells.require_present(x, where);
  return exec::evaluate(x);
}

Values decided(const Scope& at, Expr x, Span where, std::string_view what) {
  Values values = known(at, x, where, what);
  Checked checked{.includes_cells = true};
  check_defined(at.context.cells, x, where, checked);
  return values;
}

bool reads_outcome(const Scope& at, Expr x) {
  return std::ranges::any_of(graph::topological_order({&x, 1}), [&](Expr node) {
    return node->op == graph::Op::data &&
           at.context.first_observed.contains(at.context.cells.origin(node).name);
  });
}

Values known_whole(const Scope& at, Expr x, Span where, std::string_view what) {
  Values values = known(at, x, where, what);
  for (std::size_t i = 0; i < values->size(); ++i) {
    const double value = (*values)[i];
    if (std::isfinite(value) && value == std::floor(value)) continue;
    fail(where, format("{} must be a whole number, and this is {}", what, value), {},
         at.context.cells.point_at(x, i));
  }
  return values;
}

Coded coded(const Scope& at, const Value& value, Span where) {
  require_array(value, where);
  require_data(at, value.expr, where, "a label");
  Coded labels{value.levels, Positions(value.expr->size)};
  const View view = View::of(value.expr);
  if (const data::ColumnPtr column = column_of(at, value.expr)) {
    const Cells::Written& written = at.context.cells.written(column, at.context.cells.origin(view.base).name);
    for (std::size_t i = 0; i < labels.codes.size(); ++i) labels.codes[i] = written.codes[view[i]];
    labels.levels = written.levels;
    return labels;
  }
  const Values values = exec::evaluate(value.expr);
  if (!value.levels) {
    const bool is_named = view.base->op == graph::Op::data;
    return code_numbers(*values,
                        is_named ? at.context.cells.origin(view.base).name : std::string(where.text()),
                        value.is_condition ? Levels::Kind::conditions : Levels::Kind::cells);
  }
  std::ranges::transform(*values, labels.codes.begin(),
                         [](double code) { return std::isnan(code) ? -1 : static_cast<std::int32_t>(code); });
  return labels;
}

LevelsPtr levels_in(const Scope& at, std::span<const Value> values, Span where) {
  const auto is_ranked_alike = [&](const Value& value) {
    return is_ranked(value) && value.levels->names() == values[0].levels->names();
  };
  const auto with_fitted = [&](LevelsPtr found) {
    return at.context.fitted ? at.context.fitted->levels(at, where, std::move(found)) : found;
  };
  if (std::ranges::all_of(values, is_ranked_alike)) return with_fitted(values[0].levels);
  std::vector<std::pair<std::string, double>> labels;
  std::vector<std::string> sources;
  for (const Value& value : values) {
    const auto [levels, codes] = coded(at, value, where);
    note_lookalikes(at.context, *levels);
    std::vector<bool> occurs(levels->size());
    for (const std::int32_t code : codes) {
      if (code >= 0) occurs[code] = true;
    }
    if (values.size() == 1 && (levels->are_ranked() || std::ranges::count(occurs, false) == 0))
      return with_fitted(levels);
    for (std::size_t code = 0; code < occurs.size(); ++code) {
      if (occurs[code]) labels.emplace_back(levels->names()[code], levels->numbers()[code]);
    }
    if (sources.size() < 4) sources.push_back(levels->source());
  }
  return with_fitted(Levels::sorted(std::move(labels), join(sources, " and ")));
}

Positions places_on(const Scope& at, const Value& value, const Axis& axis, std::string_view array, Span where,
                    Missing missing) {
  auto [levels, places] =
      missing == Missing::allowed ? coded_or_missing(at, value, where) : coded_and_present(at, value, where);
  const Positions translation = axis.levels->codes_of(*levels);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] < 0) continue;
    const std::string& label = levels->names()[places[i]];
    places[i] = translation[places[i]];
    if (places[i] >= 0) continue;
    std::string hint = did_you_mean(label, axis.levels->names());
    if (hint.empty() && axis.size > 0)
      hint = format("an index here is a label, such as \"{}\"", axis.levels->names()[0]);
    fail(where, format("'{}' has no element '{}': it has {}", array, label, describe(Axes{axis})), hint,
         at.context.cells.point_at(value.expr, i));
  }
  return places;
}

void make_alike(const Scope& at, std::span<Value> values, Span where) {
  const auto is_text = [](const Value& value) { return value.levels && !value.levels->are_numbers(); };
  for (const Value& value : values) require_array(value, where);
  if (std::ranges::all_of(values, [&](const Value& value) { return value.levels == values[0].levels; }))
    return;
  if (std::ranges::none_of(values, is_text) ||
      !std::ranges::all_of(values, [](const Value& v) { return !!v.levels; })) {
    for (Value& value : values) value = numeric(at, value, where);
    return;
  }
  const LevelsPtr levels = levels_in(at, values, where);
  for (Value& value : values) {
    value = recode(at, value, coded_and_present(at, value, where), *levels);
    value.levels = levels;
  }
}

bool compare_as_labels(const Value& a, const Value& b) {
  if (!a.expr || !b.expr || a.expr->varies || b.expr->varies) return false;
  const auto is_long_id = [](Expr x) {
    return View::of(x).base->op == graph::Op::data && x->range.upper >= exact_integers;
  };
  return a.levels || b.levels || (is_long_id(a.expr) && is_long_id(b.expr));
}

std::pair<Value, Value> comparable_labels(const Scope& at, Value a, Value b, Span where) {
  // The larger side stays an expression of the data where it can, since its missing cells may be outcomes.
  if (b.expr->size > a.expr->size || (b.expr->size == a.expr->size && depends_on_data(b.expr)))
    std::swap(a, b);
  if (!a.levels) {
    const Coded labels = coded_and_present(at, a, where);
    a = recode(at, a, labels, *labels.levels);
    a.levels = labels.levels;
  }
  const Coded labels = coded_and_present(at, b, where);
  const bool is_typed_text = labels.levels->size() == 1 && labels.levels->is_literal();
  if (is_typed_text && !has_new_rows(at.context) && !a.levels->is_literal() &&
      a.levels->codes_of(*labels.levels)[0] < 0) {
    const std::string& label = labels.levels->names()[0];
    fail(where, format("'{}' is never \"{}\"", a.levels->source(), label),
         did_you_mean(label, a.levels->names()));
  }
  b = recode(at, b, labels, *a.levels);
  a.levels = b.levels = nullptr;
  return {std::move(a), std::move(b)};
}

}  // namespace bmi::model
