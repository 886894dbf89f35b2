#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "bmi/many.hpp"
#include "data/catalogue.hpp"
#include "data/cell_column.hpp"
#include "data/given.hpp"
#include "data/levels.hpp"
#include "data/slice.hpp"
#include "data/text.hpp"

namespace bmi {
namespace {

using data::ColumnPtr;
using Rows = std::shared_ptr<const Positions>;

/// Whether two columns run along the same rows. Plain arrays do not say, so their lengths must.
bool share_rows(const data::Column& key, const data::Column& other) {
  if (key.table() || other.table()) return key.table() == other.table();
  return key.origin() == other.origin() && !other.shape().empty() && other.shape()[0] == key.shape()[0];
}

/// The columns that a name stands for: those of exactly that header, or else those that differ only in case.
std::vector<ColumnPtr> columns_named(const std::string& name, std::span<const ColumnPtr> all) {
  std::vector<ColumnPtr> exact;
  std::vector<ColumnPtr> similar;
  std::vector<std::string> headers;
  for (const ColumnPtr& column : all) {
    headers.push_back(column->header());
    if (lower_case(column->header()) == lower_case(name))
      (column->header() == name ? exact : similar).push_back(column);
  }
  std::vector<ColumnPtr> found = exact.empty() ? similar : exact;
  if (found.empty()) {
    fail(Location{}, format("there is no column {} to group the rows by", data::in_quotes(name)),
         did_you_mean(name, headers));
  }
  const Location where{.file = found.front()->origin()};
  std::erase_if(found, [](const ColumnPtr& column) { return column->shape().size() != 1; });
  if (found.empty())
    fail(where, format("{} is not a column, so it cannot group the rows", data::in_quotes(name)));
  return found;
}

/// A table that is to be split.
struct Keyed {
  std::vector<ColumnPtr> keys;  ///< One for each name.
  std::vector<Rows> rows;       ///< Of each group.
};

std::vector<Keyed> tables_with(const std::vector<std::string>& names, std::span<const ColumnPtr> all) {
  std::vector<std::vector<ColumnPtr>> named;
  for (const std::string& name : names) {
    std::vector<ColumnPtr> columns = columns_named(name, all);
    if (std::ranges::count(named, columns) > 0)
      fail_usage(format("the rows are grouped by {} twice", data::in_quotes(name)), "name each column once");
    named.push_back(std::move(columns));
  }
  std::vector<Keyed> tables;
  for (const ColumnPtr& first : named.front()) {
    const auto is_beside = [&](const ColumnPtr& column) { return share_rows(*first, *column); };
    Keyed table;
    for (const std::vector<ColumnPtr>& columns : named) {
      if (std::ranges::count_if(columns, is_beside) > 1) {
        fail(Location{.file = first->origin()},
             format("more than one column is called {}", data::in_quotes(columns.front()->header())),
             "give each column a header of its own");
      }
      if (const auto key = std::ranges::find_if(columns, is_beside); key != columns.end())
        table.keys.push_back(*key);
    }
    if (table.keys.size() == names.size()) tables.push_back(std::move(table));
  }
  if (tables.empty()) fail(Location{}, format("no one table has all of the columns {}", join(names)));
  return tables;
}

/// The labels that one name has in any table, and the codes of one table's rows after another's. The missing
/// label is the last.
struct Key {
  std::vector<std::string> levels;
  Positions codes;
};

/// The order of an ordered column stands, with the labels that only later tables have after its own.
Key key_of(std::span<const Keyed> tables, std::size_t which) {
  data::Labels all;
  std::unordered_map<std::string, std::int32_t> places;
  for (const Keyed& table : tables) {
    data::Labels own = table.keys[which]->labels();
    Positions recoded;
    for (std::size_t level = 0; level < own.levels.size(); ++level) {
      const auto [place, is_new] =
          places.try_emplace(own.levels[level], static_cast<std::int32_t>(places.size()));
      recoded.push_back(place->second);
      if (!is_new) continue;
      all.levels.push_back(std::move(own.levels[level]));
      all.numbers.push_back(own.numbers[level]);
    }
    for (const std::int32_t code : own.codes) all.codes.push_back(code < 0 ? code : recoded[code]);
  }
  const auto* cells = dynamic_cast<const data::CellColumn*>(tables.front().keys[which].get());
  if (tables.size() > 1 && !(cells && cells->is_ordered()))
    all = data::labels_among(all, all.codes, data::Order::sorted);
  std::ranges::replace(all.codes, -1, static_cast<std::int32_t>(all.levels.size()));

  all.levels.emplace_back();
  return {std::move(all.levels), std::move(all.codes)};
}

/// The rows in the order of their codes, by a counting sort on each key from the last.
Positions sorted_rows(std::span<const Key> keys) {
  Positions rows(keys.front().codes.size());
  std::iota(rows.begin(), rows.end(), 0);
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
    std::vector<std::size_t> next(key->levels.size());
    for (const std::int32_t code : key->codes) ++next[code];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const std::int32_t row : Positions(rows)) rows[next[key->codes[row]]++] = row;
  }
  return rows;
}

/// Fills in the tables' rows, and gives the labels of each group.
std::vector<std::vector<std::string>> find_groups(std::span<Keyed> tables) {
  std::vector<Key> keys;
  for (std::size_t which = 0; which < tables.front().keys.size(); ++which)
    keys.push_back(key_of(tables, which));

  const Positions rows = sorted_rows(keys);
  std::vector<std::vector<std::string>> labels;
  for (auto next = rows.begin(); next != rows.end();) {
    const std::int32_t first = *next;
    const auto is_in_group = [&](std::int32_t row) {
      return std::ranges::all_of(keys, [&](const Key& key) { return key.codes[row] == key.codes[first]; });
    };
    const auto last = std::find_if_not(next, rows.end(), is_in_group);
    std::vector<std::string>& own = labels.emplace_back();
    for (const Key& key : keys) own.push_back(key.levels[key.codes[first]]);
    std::int32_t start = 0;
    for (Keyed& table : tables) {
      const std::int32_t end = start + static_cast<std::int32_t>(table.keys.front()->shape()[0]);
      Positions within(next, std::lower_bound(next, last, end));
      next += std::ssize(within);
      for (std::int32_t& row : within) row -= start;
      table.rows.push_back(std::make_shared<const Positions>(std::move(within)));
      start = end;
    }
  }
  return labels;
}

/// Which columns are split, and how.
class Partition {
 public:
  Partition(std::vector<Keyed> tables, std::span<const ColumnPtr> all) : tables_(std::move(tables)) {
    for (const Keyed& table : tables_) {
      std::vector<std::string_view> headers;
      const data::Column& key = *table.keys.front();
      for (const ColumnPtr& column : all) {
        if (share_rows(key, *column)) headers.push_back(column->header());
        // The given values come last. One that replaces a column of the table is split with it.
        const bool replaces = column->origin() == data::given_origin && column->shape() == key.shape() &&
                              std::ranges::count(headers, column->header()) > 0;
        if (replaces || share_rows(key, *column))
          split_.try_emplace(column.get(), Split{std::make_shared<const data::Whole>(column), &table});
      }
    }
  }

  ColumnPtr in_group(std::size_t group, const ColumnPtr& column) const {
    const auto found = split_.find(column.get());
    return found == split_.end() ? column
                                 : data::slice_of(found->second.whole, found->second.table->rows[group]);
  }

 private:
  struct Split {
    std::shared_ptr<const data::Whole> whole;
    const Keyed* table;
  };

  std::vector<Keyed> tables_;
  std::unordered_map<const data::Column*, Split> split_;
};

/// One group's columns, each cut when it is first wanted, since a model may read few of many.
class Group {
 public:
  Group(std::shared_ptr<const Partition> partition, std::size_t number)
      : partition_(std::move(partition)), number_(number) {}

  ColumnPtr column(const ColumnPtr& whole) {
    const std::scoped_lock lock(mutex_);
    ColumnPtr& own = columns_[whole];
    if (!own) own = partition_->in_group(number_, whole);
    return own;
  }

 private:
  std::shared_ptr<const Partition> partition_;
  std::size_t number_;
  std::mutex mutex_;
  std::map<ColumnPtr, ColumnPtr> columns_;
};

}  // namespace

GroupedData split_by(const Data& data, const std::vector<std::string>& columns) {
  if (columns.empty()) fail_usage("name at least one column to group the rows by");
  const std::vector<ColumnPtr> all = data.catalogue().columns();
  std::vector<Keyed> tables = tables_with(columns, all);
  GroupedData groups{{columns, find_groups(tables)}};
  const auto partition = std::make_shared<const Partition>(std::move(tables), all);
  for (std::size_t number = 0; number < groups.labels.size(); ++number) {
    data::Catalogue catalogue = data.catalogue();
    catalogue.look_through([group = std::make_shared<Group>(partition, number)](const ColumnPtr& whole) {
      return group->column(whole);
    });
    groups.data_sets.emplace_back(std::move(catalogue));
  }
  return groups;
}

}  // namespace bmi
