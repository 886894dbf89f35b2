#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bmi::data {

/// One value as it was written, less its quotes and the spaces around it.
struct Cell {
  enum class Kind {
    value,
    missing,
    label,  ///< Never a number: a missing word in quotes.
  };
  std::string_view text;
  Kind kind = Kind::value;
};

/// The number that the whole of `text` spells, with `mark` between its units and its fraction. `TRUE` and
/// `FALSE` are 1 and 0. It is never NaN.
std::optional<double> read_number(std::string_view text, char mark = '.');

/// The number in a cell, which is NaN if the cell is missing.
std::optional<double> number_in(const Cell& cell, char mark);

/// Whether `text` is a number with either decimal mark.
bool looks_numeric(std::string_view text);

/// Whether the one point or comma in a number might be a thousands separator, as in `1,234`.
bool might_be_thousands(std::string_view text);

/// The words that stand for a missing value.
class MissingWords {
 public:
  explicit MissingWords(const std::vector<std::string>& words);

  Cell classify(std::string_view text, bool is_quoted) const;

  /// Whether a number stands for a missing value.
  bool is_code(double number) const {
    bool found = false;
    for (const double code : numbers_) found |= code == number;
    return found;
  }

 private:
  bool contains(std::string_view text) const;

  std::vector<std::string> words_;
  std::vector<double> numbers_;  ///< A code such as -999 also matches when it is written -999.0.
};

}  // namespace bmi::data
