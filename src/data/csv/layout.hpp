#pragma once

#include "base/source.hpp"
#include "data/csv/records.hpp"

namespace bmi::data {

/// How a table is set out in its file.
struct Layout {
  DelimitedText text;
  Record header;
  std::size_t width = 0;  ///< The fields in every row, which may end in more or fewer blanks than the header.
};

/// Finds the separator and the header from the file's first rows. A wrong choice cannot pass for a right one,
/// since every row must then fit it and the model must find its names in it.
Layout find_layout(const Source& source, const MissingWords& missing);

}  // namespace bmi::data
