#pragma once

#include <string>
#include <string_view>

#include "data/cell.hpp"

namespace bmi::data {

/// The likely fix for a cell that is not a number, in the column with this header and decimal mark.
std::string how_to_mend(const Cell& cell, std::string_view header, char mark);

}  // namespace bmi::data
