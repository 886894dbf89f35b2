#include "model/lowering/row_order.hpp"

#include <algorithm>

namespace bmi::model {
namespace {

void add(RowOrder::Ties& all, const Axis& axis, std::size_t statement, Span where) {
  std::vector<RowOrder::Tie>& ties = all[{statement, where.begin}];
  if (ties.empty() || ties.back().axis.size != axis.size || ties.back().axis.kind != axis.kind)
    ties.push_back({axis, where});
}

}  // namespace

void RowOrder::count(const Axis& axis, Span where) {
  counted_tables_.try_emplace(axis.column->table(), Table{axis.column, where});
}

void RowOrder::note_index(const Axis& axis, const Value& index, std::size_t statement, Span where) {
  if (axis.is_plain() && index.counter) add(on_positions_[*index.counter], axis, statement, where);
  if (axis.kind != Axis::Kind::rows || (index.is_axis && fits(index.axes, {axis}))) return;
  count(axis, where);
  if (index.counter && !index.is_axis) {
    on_rows_.insert(*index.counter);
  } else {
    has_lag_ = true;
  }
}

void RowOrder::note_number(const Value& value) {
  if (value.counter) computed_.insert(*value.counter);
}

void RowOrder::note_positions_on(const Axis& axis, Span where) {
  if (axis.kind != Axis::Kind::rows) return;
  count(axis, where);
  has_positions_on_rows_ = true;
}

void RowOrder::note_running_sum(const Axis& axis, Span where) {
  computed_.insert(where.begin);
  note_positions_on(axis, where);
}

void RowOrder::note_tie(const Axis& axis, std::size_t statement, Span where) {
  add(ties_, axis, statement, where);
}

RowOrder::Ties RowOrder::ties() const {
  Ties all = ties_;
  for (const auto& [counter, own] : on_positions_) {
    if (computed_.contains(counter)) all.insert(own.begin(), own.end());
  }
  return all;
}

bool RowOrder::matters() const {
  // An array on positions may hold a sequence that another counter made.
  const auto reads_sequence = [&](std::size_t counter) {
    return computed_.contains(counter) || on_positions_.contains(counter);
  };
  return has_lag_ ||
         (has_sequence() && (has_positions_on_rows_ || std::ranges::any_of(on_rows_, reads_sequence)));
}

}  // namespace bmi::model
