#include "data/csv/summary_row.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/spelling.hpp"
#include "data/cell.hpp"

namespace bmi::data {
namespace {

constexpr std::array<std::string_view, 7> summary_words{"total", "totals",  "grand total", "sum",
                                                        "mean",  "average", "avg"};

/// These may as well name a group, so the numbers must bear them out.
constexpr std::array<std::string_view, 2> doubtful_words{"all", "overall"};

/// A figure may have been rounded to three digits.
constexpr double rounding = 0.005;

/// Fewer small counts than this often add up to the next by chance.
constexpr std::size_t fewest_unlabelled = 3;

std::optional<double> number_of(const Field& field) {
  const std::optional<double> number = read_number(field.text);
  return number ? number : read_number(field.text, ',');
}

/// The numbers of a column above the last row, and the one in it.
struct Tally {
  double last = 0;
  double sum = 0;
  std::size_t count = 0;
  std::size_t nonzero = 0;

  bool is_near(double figure, double share) const {
    return std::abs(last - figure) <= share * std::abs(last);
  }
};

class LastRow {
 public:
  LastRow(std::size_t rows, std::size_t columns, const FieldAt& field)
      : last_(rows - 1), columns_(columns), field_(field) {}

  Field at(std::size_t column) const { return field_(last_, column); }

  bool is_unique_in(std::size_t column) const {
    const std::string_view own = at(column).text;
    for (std::size_t row = 0; row < last_; ++row) {
      if (field_(row, column).text == own) return false;
    }
    return true;
  }

  /// Whether it has numbers, and `fits` holds for the column of each.
  bool all_numbers(bool (*fits)(const Tally&)) const {
    bool has_any = false;
    for (std::size_t column = 0; column < columns_; ++column) {
      const std::optional<double> own = number_of(at(column));
      if (!own) continue;
      Tally tally{*own};
      for (std::size_t row = 0; row < last_; ++row) {
        const std::optional<double> number = number_of(field_(row, column));
        if (!number) continue;
        tally.sum += *number;
        ++tally.count;
        tally.nonzero += *number != 0 ? 1 : 0;
      }
      if (!fits(tally)) return false;
      has_any = true;
    }
    return has_any;
  }

 private:
  std::size_t last_;
  std::size_t columns_;
  const FieldAt& field_;
};

bool is_sum_or_mean(const Tally& tally) {
  return tally.count >= 2 && (tally.is_near(tally.sum, rounding) ||
                              tally.is_near(tally.sum / static_cast<double>(tally.count), rounding));
}

bool is_plainly_sum(const Tally& tally) {
  return tally.nonzero >= fewest_unlabelled && tally.is_near(tally.sum, 1e-9);
}

}  // namespace

std::optional<Field> find_summary_row(std::size_t rows, std::size_t columns, const FieldAt& field) {
  const LastRow row(rows, columns, field);
  std::size_t column = 0;
  while (column + 1 < columns && row.at(column).text.empty()) ++column;
  const Field label = row.at(column);
  if (column > 0 && number_of(label) && row.is_unique_in(0) && row.all_numbers(is_plainly_sum))
    return row.at(0);

  std::string word = lower_case(label.text);
  if (word.ends_with(':')) word.pop_back();
  const bool is_doubtful = std::ranges::count(doubtful_words, word) > 0;
  if (label.is_quoted || (!is_doubtful && std::ranges::count(summary_words, word) == 0)) return {};
  if (!row.is_unique_in(column) || (is_doubtful && !row.all_numbers(is_sum_or_mean))) return {};
  return label;
}

}  // namespace bmi::data
