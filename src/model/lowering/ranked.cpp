#include "model/lowering/ranked.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "data/text.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/expressions.hpp"

namespace bmi::model {
namespace {

LevelsPtr in_listed_order(const Scope& at, const std::string& name, const syntax::Expr& list) {
  const Value value = lower(at, list);
  if (!value.levels || value.axes.size() != 1)
    fail(list.span, "levels must be a list of text", R"(write levels = ["low", "middle", "high"])");
  const auto [levels, codes] = coded(at, value, list.span);
  at.context.cells.require_present(value.expr, list.span);
  std::vector<bool> is_listed(levels->size());
  std::vector<std::string> labels;
  for (const std::int32_t code : codes) {
    labels.push_back(levels->names()[code]);
    if (is_listed[code]) fail(list.span, format("{} is listed twice", data::in_quotes(labels.back())));
    is_listed[code] = true;
  }
  return std::make_shared<const Levels>(std::move(labels), std::vector(codes.size(), std::nan("")), name,
                                        Levels::Kind::ranked);
}

}  // namespace

const syntax::Expr* listed_levels(const syntax::DataStatement::Item& item) {
  const auto* call = item.value ? std::get_if<syntax::Call>(&item.value->node) : nullptr;
  if (!call || call->callee.text != "column") return nullptr;
  for (const syntax::Argument& argument : call->arguments) {
    if (argument.name.text == "levels") return argument.value.get();
  }
  return nullptr;
}

void rank_levels(const Scope& at, const std::string& name, const data::ColumnPtr& column,
                 const syntax::Expr& list) {
  const LevelsPtr ranked = in_listed_order(at, name, list);
  auto [found, codes] = at.context.cells.written(column, name);
  const Positions places = ranked->codes_of(*found);
  for (std::size_t cell = 0; cell < codes.size(); ++cell) {
    if (codes[cell] < 0) continue;
    const std::string& label = found->names()[codes[cell]];
    codes[cell] = places[codes[cell]];
    if (codes[cell] >= 0) continue;
    const std::string guess = did_you_mean(label, ranked->names());
    fail(column->locate(cell), format("{} is not a level of '{}'", data::in_quotes(label), name),
         guess.empty() ? "add it to the list, or make it a missing value with --missing" : guess,
         {{list.span.locate(), "these are its levels"}});
  }
  at.context.cells.rewrite(column, name, {ranked, std::move(codes)});
}

void compare_by_rank(const Scope& at, Value& a, Value& b, Span where) {
  // The larger side stays an expression of the data, whose missing cells may be outcomes.
  const bool keeps_a = is_ranked(a) && !(is_ranked(b) && b.size() > a.size());
  Value& kept = keeps_a ? a : b;
  Value& other = keeps_a ? b : a;
  require_array(other, where);
  if (!is_ranked(other) || other.levels->names() != kept.levels->names()) {
    const Positions places = places_on(at, other, Axis::of_labels(kept.levels), kept.levels->source(), where);
    other.expr = at.graph().constant(other.expr->shape, {places.begin(), places.end()});
  }
  a.levels = b.levels = nullptr;
}

}  // namespace bmi::model
