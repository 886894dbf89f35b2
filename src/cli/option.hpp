#pragma once

#include <charconv>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "cli/failure.hpp"

namespace bmi::cli {

struct Option {
  std::string heading;
  std::string name;
  std::string value;  ///< What the help calls it. Empty for a flag; one that ends in ",..." is a list.
  std::string help;
  std::function<void(const std::vector<std::string>& given)> store;
};

/// CLI11's own conversion would read 010 as octal, and -1 as a huge seed.
template <typename Number>
Number number(const std::string& option, const std::string& text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, value);
  if (fault == std::errc::result_out_of_range) refuse(option + " is out of range: " + text);
  if (fault != std::errc{} || stop != end) {
    const std::string kind = std::is_floating_point_v<Number> ? "a number"
                             : std::is_signed_v<Number>       ? "a whole number"
                                                              : "a whole number from 0 up";
    refuse(option + " takes " + kind + ", not '" + text + "'");
  }
  return value;
}

/// Declares options under one heading of a command's help.
class Group {
 public:
  Group(std::vector<Option>& options, std::string heading)
      : options_(options), heading_(std::move(heading)) {}

  void flag(std::string name, bool& target, std::string help);

  /// An option with one value. If it is repeated, the last wins.
  void text(std::string name, std::string value, std::string help,
            std::function<void(const std::string&)> store);
  void file(std::string name, std::optional<std::string>& target, std::string help);

  template <typename Number, typename Target>
  void numeric(const std::string& name, std::string value, Target& target, std::string help) {
    text(name, std::move(value), std::move(help),
         [name, &target](const std::string& given) { target = number<Number>(name, given); });
  }

  /// An option that may be repeated.
  void list(std::string name, std::string value, std::vector<std::string>& target, std::string help);

 private:
  std::vector<Option>& options_;
  std::string heading_;
};

}  // namespace bmi::cli
