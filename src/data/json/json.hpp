#pragma once

#include <string_view>

#include "data/file.hpp"

namespace bmi::data {

/// Whether a data file is JSON and not a table.
bool is_json(std::string_view text);

/// Reads an object of scalars and arrays, as CmdStan does, or an array of records, which is a table.
std::vector<Entry> read_json(const std::shared_ptr<const Source>& source, const MissingWords& missing);

/// Reads `name=value,name=value`, where a value is JSON whose text needs no quotes.
std::vector<ColumnPtr> read_assignments(const std::shared_ptr<const Source>& source,
                                        const MissingWords& missing);

}  // namespace bmi::data
