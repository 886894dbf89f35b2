#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/option.hpp"

namespace bmi::cli {

enum class Exit { success = 0, bad_input = 1, bad_usage = 2, untrusted = 3, internal_fault = 4 };

/// One use of a command. Its options store their values in it, and then it runs.
class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(std::vector<Option>& options) = 0;

  /// `files` are the arguments that no option took.
  virtual Exit execute(std::vector<std::string> files) = 0;
};

/// A command as the help lists it.
struct Listing {
  std::string_view name;
  std::string_view summary;
  std::string_view examples;
  std::unique_ptr<Command> (*make)();
  std::string_view files = "MODEL [DATA...]";
};

template <typename Kind>
std::unique_ptr<Command> make_command() {
  return std::make_unique<Kind>();
}

}  // namespace bmi::cli
