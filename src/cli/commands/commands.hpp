#pragma once

#include "cli/command.hpp"

namespace bmi::cli {

Listing run_command();
Listing predict_command();
Listing compare_command();
Listing simulate_command();
Listing calibrate_command();
Listing explain_command();
Listing eval_command();

}  // namespace bmi::cli
