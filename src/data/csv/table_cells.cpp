#include "data/csv/table_cells.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>

#include "base/parallel.hpp"
#include "base/spare_threads.hpp"
#include "bmi/memory.hpp"
#include "data/decimal.hpp"
#include "data/levels.hpp"

namespace bmi::data {
namespace {

constexpr std::size_t no_row = std::numeric_limits<std::size_t>::max();
constexpr std::size_t cells_worth_a_thread = 1U << 17U;

/// Nearly every column of labels shows itself within this many rows, before memory is spent on its numbers.
constexpr std::size_t probe_rows = 16;

/// Reads the plain numbers from `row` on, and gives the first row that is not one. It calls nothing, so its
/// constants stay in registers.
[[gnu::noinline]] std::size_t read_plain(Rows::Block::Fields fields, std::size_t row, std::size_t rows,
                                         char mark, const MissingWords& missing, double* values,
                                         std::size_t step) {
  for (double value = 0; row < rows && read_decimal(fields[row], mark, value) && !missing.is_code(value);
       ++row)
    values[row * step] = value;
  return row;
}

}  // namespace

/// Where the numbers of a column go.
struct TableCells::Destination {
  std::size_t column = 0;
  char mark = '.';
  double* values = nullptr;
  std::size_t row_step = 0;
  std::atomic<std::size_t> first_non_number = no_row;

  void reject(std::size_t row) {
    for (std::size_t known = first_non_number; row < known;)
      first_non_number.compare_exchange_weak(known, row);
  }
};

TableCells::TableCells(const Rows& rows, const MissingWords& missing, int threads)
    : rows_(rows),
      missing_(missing),
      threads_(threads),
      marks_(rows),
      numbers_(rows.width()),
      labels_(rows.width()) {}

const Numbers& TableCells::numbers(std::size_t column) {
  const std::scoped_lock lock(mutex_);
  if (!numbers_[column]) convert_to_numbers(stripe_around(column));
  return *numbers_[column];
}

const Labels& TableCells::labels(std::size_t column) {
  const std::scoped_lock lock(mutex_);
  if (!labels_[column]) convert_to_labels(stripe_around(column));
  return *labels_[column];
}

void TableCells::prepare(std::vector<std::size_t> columns) {
  const std::scoped_lock lock(mutex_);
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  convert_to_numbers(columns);
  std::erase_if(columns, [&](std::size_t column) { return numbers_[column]->values != nullptr; });
  convert_to_labels(std::move(columns));
}

Values TableCells::side_by_side(std::span<const std::size_t> columns) {
  const std::scoped_lock lock(mutex_);
  // The memory is first touched by the threads that fill it.
  const std::size_t size = rows_.size() * columns.size();
  const std::shared_ptr<double[]> matrix = std::make_unique_for_overwrite<double[]>(size);
  prefer_huge_pages(matrix.get(), size * sizeof(double));
  std::vector<Destination> destinations = destinations_for(columns);
  for (std::size_t k = 0; k < columns.size(); ++k) {
    destinations[k].values = matrix.get() + k;
    destinations[k].row_step = columns.size();
  }
  read_numbers(destinations, rows_.size());
  for (const Destination& destination : destinations) {
    if (destination.first_non_number != no_row) return nullptr;
  }
  return borrow({matrix.get(), size}, matrix);
}

/// A column that was not prepared. After the first few, its neighbours go with it, so that asking for every
/// column of a wide table in turn takes few sweeps.
std::vector<std::size_t> TableCells::stripe_around(std::size_t column) {
  constexpr std::size_t lone_columns = 16;
  constexpr std::size_t stripes = 32;
  const std::size_t width = ++unprepared_ <= lone_columns ? 1 : (rows_.width() + stripes - 1) / stripes;
  const std::size_t first = column - column % width;
  std::vector<std::size_t> columns(std::min(width, rows_.width() - first));
  std::iota(columns.begin(), columns.end(), first);
  return columns;
}

int TableCells::threads_for(std::size_t columns) const {
  return rows_.size() * columns < 2 * cells_worth_a_thread ? 1 : threads_;
}

std::vector<TableCells::Destination> TableCells::destinations_for(std::span<const std::size_t> columns) {
  const std::vector<char> marks = marks_.of(columns);
  std::vector<Destination> destinations(columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    destinations[k].column = columns[k];
    destinations[k].mark = marks[k];
  }
  return destinations;
}

void TableCells::convert_to_numbers(std::vector<std::size_t> columns) {
  std::erase_if(columns, [&](std::size_t column) { return numbers_[column].has_value(); });
  if (columns.empty()) return;
  std::vector<Destination> destinations = destinations_for(columns);
  std::vector<double> probed(columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) destinations[k].values = &probed[k];
  read_numbers(destinations, std::min(probe_rows, rows_.size()));

  std::vector<std::vector<double>> values(columns.size());
  parallel_for(columns.size(), threads_for(columns.size()), [&](std::size_t k) {
    if (destinations[k].first_non_number != no_row) return;
    reserve_large(values[k], rows_.size());
    values[k].resize(rows_.size());
    destinations[k].values = values[k].data();
    destinations[k].row_step = 1;
  });
  read_numbers(destinations, rows_.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    Numbers numbers{.mark = destinations[k].mark, .first_non_number = destinations[k].first_non_number};
    if (numbers.first_non_number == no_row) numbers.values = share(std::move(values[k]));
    numbers_[columns[k]] = std::move(numbers);
  }
}

void TableCells::read_numbers(std::span<Destination> destinations, std::size_t rows) const {
  // The shares are long, or two threads would often clear the same huge page.
  const std::size_t share =
      std::max({cells_worth_a_thread / rows_.width(), probe_rows, rows / (8 * thread_count(threads_))});
  parallel_for((rows + share - 1) / share, threads_for(rows_.width()), [&](std::size_t task) {
    const std::size_t last = std::min((task + 1) * share, rows);
    rows_.for_each_block(task * share, last, [&](const Rows::Block& block) {
      bool has_numbers = false;
      for (Destination& destination : destinations) has_numbers |= read_numbers(block, destination);
      return has_numbers;
    });
  });
}

/// False if the column has stopped being numbers, in this block or an earlier one.
bool TableCells::read_numbers(const Rows::Block& block, Destination& destination) const {
  if (destination.first_non_number < block.first() + block.size()) return false;
  const char* const safe = rows_.text().text().data() + std::min(decimal_margin, rows_.text().text().size());
  const char mark = destination.mark;
  const std::size_t step = destination.row_step;
  double* const values = destination.values + block.first() * step;
  std::string scratch;
  const Rows::Block::Fields fields = block.column(destination.column);
  for (std::size_t row = 0; row < block.size(); ++row) {
    if (fields[row].data() >= safe) row = read_plain(fields, row, block.size(), mark, missing_, values, step);
    if (row == block.size()) break;
    const std::optional<double> number = number_in(cell(Field::of(fields[row]), scratch), mark);
    if (!number) {
      destination.reject(block.first() + row);
      return false;
    }
    values[row * step] = *number;
  }
  return true;
}

void TableCells::convert_to_labels(std::vector<std::size_t> columns) {
  std::erase_if(columns, [&](std::size_t column) { return labels_[column].has_value(); });
  if (columns.empty()) return;
  const std::vector<char> marks = marks_.of(columns);
  const auto meaning = [&](std::string_view written, std::string& scratch) {
    return cell(Field::of(written), scratch);
  };
  // A column's spellings are numbered in order, so threads share out the columns, and each sweeps the text.
  const std::size_t tasks = std::min(thread_count(threads_for(columns.size())), columns.size());
  parallel_for(tasks, static_cast<int>(tasks), [&](std::size_t task) {
    const std::size_t first = task * columns.size() / tasks;
    std::vector<Spellings> own((task + 1) * columns.size() / tasks - first);
    for (Spellings& spellings : own) spellings.codes.resize(rows_.size());
    rows_.for_each_block(0, rows_.size(), [&](const Rows::Block& block) {
      for (std::size_t k = 0; k < own.size(); ++k) {
        for (std::size_t row = 0; row < block.size(); ++row)
          own[k].codes[block.first() + row] =
              own[k].distinct.number_of(block.written(row, columns[first + k]));
      }
      return true;
    });
    for (std::size_t k = 0; k < own.size(); ++k)
      labels_[columns[first + k]] = labels_from(std::move(own[k]), meaning, marks[first + k]);
  });
}

}  // namespace bmi::data
