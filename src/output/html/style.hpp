#pragma once

#include <string_view>

namespace bmi::output::html {

/// It touches only what is inside an element of class `bmi`, so a notebook can hold it.
extern const std::string_view style_sheet;

/// What a whole page adds to that.
extern const std::string_view page_style_sheet;

}  // namespace bmi::output::html
