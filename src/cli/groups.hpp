#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/request.hpp"

namespace bmi::cli {

/// `bmi run --by`: fits each group of rows, and prints the results as one.
Exit run_groups(const Model& model, const Data& data, const std::vector<std::string>& columns,
                const std::optional<OutputFile>& out, const Request& request);

}  // namespace bmi::cli
