#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>

namespace bmi {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

/// `fmt::format`, with fmt's implementation compiled once here, not in every file or as a shared library.
template <typename... Args>
std::string format(fmt::format_string<Args...> pattern, Args&&... arguments) {
  return format_erased(pattern, fmt::make_format_args(arguments...));
}

std::string join(std::span<const std::string> items, std::string_view separator = ", ");

/// "1 row", "3 rows".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace bmi
