#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cli/command.hpp"

namespace bmi::cli {

/// A command that has its options. Files are named, and not yet read.
struct Invocation {
  std::unique_ptr<Command> command;
  std::vector<std::string> files;
};

/// The whole answer to `--help` or `--version`.
struct Reply {
  std::string text;
};

/// Throws `Error` on wrong usage.
std::variant<Invocation, Reply> parse_arguments(std::span<const Listing> listings, std::string_view version,
                                                int count, const char* const* arguments);

}  // namespace bmi::cli
