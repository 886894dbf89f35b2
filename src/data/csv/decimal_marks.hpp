#pragma once

#include <optional>
#include <span>
#include <vector>

#include "data/csv/rows.hpp"

namespace bmi::data {

/// Works out whether the columns of a table have decimal points or decimal commas.
class DecimalMarks {
 public:
  explicit DecimalMarks(const Rows& rows) : rows_(rows) {}

  /// A column's first plain case decides, and failing that the rest of the file. When nothing settles a
  /// number such as 1,234, the answer is the other mark, so that the number is refused.
  std::vector<char> of(std::span<const std::size_t> columns);

 private:
  /// The marks in some cells.
  struct Seen {
    bool point = false;  ///< In a number such as 1.5, where it can be nothing else.
    bool comma = false;
    bool doubtful_point = false;  ///< In a number such as 1.234.
    bool doubtful_comma = false;

    bool is_settled() const { return point || comma; }
    void observe(std::string_view written);
  };

  char decide(const Seen& own);
  const Seen& in_all_columns();

  const Rows& rows_;
  std::optional<Seen> all_;
};

}  // namespace bmi::data
