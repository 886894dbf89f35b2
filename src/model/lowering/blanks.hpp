#pragma once

#include <optional>

#include "model/lowering/context.hpp"

namespace bmi::model {

/// `Catalogue::bind`, but an outcome that the data lack is bound to cells that are all missing. It has `rows`
/// of them if that is set, or the rows of the table, or the shape that the program's statements imply.
std::vector<data::Binding> bind_with_blanks(const syntax::Program& program, const data::Catalogue& catalogue,
                                            Requests statements, std::optional<std::size_t> rows);

}  // namespace bmi::model
