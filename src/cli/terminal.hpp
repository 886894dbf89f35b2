#pragma once

#include <string_view>

#include "bmi/options.hpp"

namespace bmi::cli {

/// Whether it is a terminal that can move its cursor.
bool is_terminal(int descriptor);

/// Whether it is one, and `NO_COLOR` is not set.
bool takes_colour(int descriptor);

/// Draws a bar on standard error, which must be a terminal, once the work has lasted a moment.
void show_progress(const Progress& progress);

/// Call it before printing anything else.
void erase_progress();

/// Writes to standard error. If that fails, there is nobody left to tell.
void tell(std::string_view text);

}  // namespace bmi::cli
