#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bmi::cli {

/// Whether a file is named like a model.
bool is_model(std::string_view path);

/// Removes the model from a command's files: the one named like a model, wherever it stands, or else the
/// first.
std::string take_model(std::vector<std::string>& files, std::string_view command);

}  // namespace bmi::cli
