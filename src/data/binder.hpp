#pragma once

#include "data/catalogue.hpp"

namespace bmi::data {

/// The entry's column; throws its flaw if it has one.
ColumnPtr usable_column(const Entry& entry);

/// The work of `Catalogue::bind`.
std::vector<Binding> bind_statements(std::span<const std::shared_ptr<const File>> files,
                                     const std::map<std::string, ColumnPtr, std::less<>>& given,
                                     std::span<const std::vector<Request>> statements);

}  // namespace bmi::data
