#pragma once

#include "data/file.hpp"

namespace bmi::data {

/// Checks the rows of a CSV or TSV file and indexes its cells, without converting any.
std::vector<Entry> read_table(std::shared_ptr<const Source> source, MissingWords missing);

}  // namespace bmi::data
