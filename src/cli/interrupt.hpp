#pragma once

#include <stop_token>

namespace bmi::cli {

/// From now on the first Ctrl-C requests a stop through the token, and the second ends the program.
std::stop_token catch_interrupt();

bool was_interrupted();

/// Ends the program as Ctrl-C would have, if there was one. A shell stops its script or loop only then.
void end_if_interrupted();

}  // namespace bmi::cli
