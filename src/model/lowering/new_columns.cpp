#include "model/lowering/new_columns.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "model/lowering/absent.hpp"
#include "model/lowering/resized.hpp"

namespace bmi::model {
namespace {

const void* table_of(const data::ColumnPtr& column) { return column ? column->table() : nullptr; }

std::size_t length_of(const data::ColumnPtr& column) {
  return column->shape().empty() ? 0 : column->shape()[0];
}

/// Outside a table, only their lengths can say so.
bool share_rows(const data::ColumnPtr& a, const data::ColumnPtr& b) {
  if (!a || !b) return !a && !b;
  return a->table() == b->table() && length_of(a) == length_of(b);
}

/// The column of exactly that header, or else one that differs in letter case alone.
data::ColumnPtr find_column(const data::Catalogue& catalogue, const std::string& header) {
  if (data::ColumnPtr exact = catalogue.find(header)) return exact;
  for (const data::ColumnPtr& column : catalogue.columns()) {
    if (lower_case(column->header()) == lower_case(header)) return column;
  }
  return nullptr;
}

}  // namespace

NewColumns::NewColumns(Requests statements, const std::vector<data::Binding>& fitted,
                       const data::Catalogue& fresh) {
  std::set<std::string> headers;
  for (std::size_t s = 0; s < statements.size(); ++s) {
    empty_.emplace_back(statements[s].size());
    for (std::size_t i = 0; i < statements[s].size(); ++i) {
      const data::Request& request = statements[s][i];
      if (fitted[s][i].empty())
        slots_.push_back({s, i, request.name, request.is_outcome, nullptr, fresh.find(request.name)});
      for (const data::ColumnPtr& column : fitted[s][i]) {
        slots_.push_back(
            {s, i, request.name, request.is_outcome, column, find_column(fresh, column->header())});
        headers.insert(column->header());
      }
    }
  }
  for (Slot& slot : slots_) {
    // With both x and X in the fit, the one must not pass for the other.
    if (slot.fitted && slot.fresh && slot.fresh->header() != slot.fitted->header() &&
        headers.contains(slot.fresh->header()))
      slot.fresh = nullptr;
  }
  keep_lookup_tables();
  fill_absent(fresh);
  if (std::ranges::none_of(slots_, [](const Slot& slot) { return slot.fresh != nullptr; })) {
    const std::vector<Input> files = fresh.inputs();
    const std::vector<std::string> wanted(headers.begin(), headers.end());
    fail(Location{.file = files.empty() ? "the new rows" : files[0].name},
         "this has none of the model's data",
         wanted.empty() ? "" : "give it the columns " + join(wanted) + "; the outcomes may be left out");
  }
}

/// A table with no outcomes stays if the new rows have only its key, which it shares with another table.
void NewColumns::keep_lookup_tables() {
  for (const Slot& lacking : slots_) {
    const void* table = table_of(lacking.fitted);
    if (!table || lacking.fresh) continue;
    const auto is_key_or_lacking = [&](const Slot& slot) {
      const auto shares = [&](const Slot& other) {
        return other.fresh == slot.fresh && table_of(other.fitted) != table;
      };
      return table_of(slot.fitted) != table ||
             (!slot.is_outcome && (!slot.fresh || std::ranges::any_of(slots_, shares)));
    };
    if (!std::ranges::all_of(slots_, is_key_or_lacking)) continue;
    for (Slot& slot : slots_) {
      if (table_of(slot.fitted) == table) slot.fresh = nullptr;
    }
  }
}

void NewColumns::fill_absent(const data::Catalogue& fresh) {
  const std::vector<Slot> given = slots_;
  // A model with outcomes alone takes from the new data only the number of rows.
  const bool has_outcomes_alone =
      std::ranges::all_of(given, [](const Slot& slot) { return slot.is_outcome && !slot.fresh; });
  const std::vector<data::ColumnPtr> any = fresh.columns();
  for (Slot& slot : slots_) {
    const bool has_rows = slot.fitted && !slot.fitted->shape().empty();
    if (slot.fresh || !(has_rows || slot.is_outcome)) continue;
    const auto neighbour = std::ranges::find_if(given, [&](const Slot& other) {
      return other.fresh && length_of(other.fresh) > 0 && share_rows(slot.fitted, other.fitted);
    });
    data::ColumnPtr beside = neighbour == given.end() ? nullptr : neighbour->fresh;
    if (has_outcomes_alone && !any.empty() && any[0]->table()) beside = any[0];
    if (beside)
      slot.fresh = absent_column(slot.fitted ? slot.fitted->header() : slot.name, beside, slot.fitted);
  }
}

std::vector<data::Binding> NewColumns::bindings() const {
  std::vector<data::Binding> all = empty_;
  for (const Slot& slot : slots_) {
    if (slot.fresh || slot.fitted)
      all[slot.statement][slot.item].push_back(slot.fresh ? slot.fresh : slot.fitted);
  }
  return all;
}

bool NewColumns::is_new(const data::ColumnPtr& column) const {
  return std::ranges::count(slots_, column, &Slot::fresh) > 0;
}

bool NewColumns::replaces(const void* fitted_table) const {
  return std::ranges::any_of(
      slots_, [&](const Slot& slot) { return slot.fresh && table_of(slot.fitted) == fitted_table; });
}

bool NewColumns::changes_length(std::size_t from, std::size_t to) const {
  return std::ranges::any_of(slots_, [&](const Slot& slot) {
    return slot.is_outcome && slot.fresh && length_of(slot.fresh) == to &&
           (slot.fitted ? length_of(slot.fitted) == from : from != to);
  });
}

std::vector<NewColumns> NewColumns::lengthened(std::size_t rows) const {
  NewColumns arrays = *this;
  for (Slot& slot : arrays.slots_) {
    if (slot.fresh && length_of(slot.fresh) == rows) slot.fresh = resized_column(slot.fresh, rows + 1);
  }
  std::vector<NewColumns> versions{arrays};
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const data::ColumnPtr column = slots_[i].fresh ? slots_[i].fresh : slots_[i].fitted;
    const Values numbers = column && column->shape().empty() ? column->numbers() : nullptr;
    if (numbers && numbers->front() == static_cast<double>(rows))
      versions.emplace_back(arrays).slots_[i].fresh = resized_column(column, rows + 1);
  }
  return versions;
}

}  // namespace bmi::model
