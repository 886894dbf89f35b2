#include "cli/option.hpp"

namespace bmi::cli {

using Words = std::vector<std::string>;

void Group::flag(std::string name, bool& target, std::string help) {
  options_.push_back(
      {heading_, std::move(name), "", std::move(help), [&target](const Words&) { target = true; }});
}

void Group::text(std::string name, std::string value, std::string help,
                 std::function<void(const std::string&)> store) {
  options_.push_back({heading_, std::move(name), std::move(value), std::move(help),
                      [store = std::move(store)](const Words& given) { store(given.back()); }});
}

void Group::file(std::string name, std::optional<std::string>& target, std::string help) {
  text(std::move(name), "FILE", std::move(help), [&target](const std::string& path) { target = path; });
}

void Group::list(std::string name, std::string value, Words& target, std::string help) {
  options_.push_back({heading_, std::move(name), std::move(value), std::move(help),
                      [&target](const Words& given) { target = given; }});
}

}  // namespace bmi::cli
