#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/source.hpp"
#include "data/cell.hpp"
#include "data/column.hpp"

namespace bmi::data {

/// A place in a data file. Files are kept below 2 GiB so that an index of their rows takes little memory.
using Offset = std::uint32_t;
constexpr std::size_t max_file_bytes = (std::size_t{1} << 31) - 1;

/// Something wrong in a file that matters only if the model asks for that part of it.
struct Flaw {
  Span where;
  std::string message;
  std::string hint;
};

/// A header of a table, or a key of a JSON file.
struct Entry {
  std::string header;
  Span where;
  ColumnPtr column;  ///< Null when there is a flaw.
  Flaw flaw;
};

struct File {
  std::shared_ptr<const Source> source;
  std::vector<Entry> entries;
  std::uint64_t hash = 0;
};

}  // namespace bmi::data
