#pragma once

#include "cli/arguments.hpp"

namespace bmi::cli {

enum class Exit { success = 0, bad_input = 1, bad_usage = 2, untrusted = 3, internal_fault = 4 };

/// Carries out a request and prints its result. Throws `Error` if there is none.
Exit execute(const Request& request);

}  // namespace bmi::cli
