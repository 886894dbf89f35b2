#pragma once

#include "cli/command.hpp"

namespace bmi::cli {

Listing run_command();
Listing predict_command();
Listing compare_command();
Listing eval_command();

}  // namespace bmi::cli
