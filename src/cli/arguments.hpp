#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/options.hpp"
#include "bmi/output.hpp"

namespace bmi::cli {

enum class Command { run, eval };

/// What the command line asks for. Files are named, and not yet read.
struct Request {
  Command command = Command::run;
  std::string model;
  std::vector<std::string> data;
  ReadOptions reading;
  std::vector<std::string> set;
  std::vector<std::string> at;
  std::optional<std::string> init;
  Options options;
  std::optional<std::string> out;
  bool json = false;
  TableOptions table;
};

/// The whole answer to `--help` or `--version`.
struct Reply {
  std::string text;
};

/// Throws `Error` on wrong usage.
std::variant<Request, Reply> parse_arguments(int count, const char* const* arguments);

}  // namespace bmi::cli
