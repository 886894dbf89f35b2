#include "cli/option.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace bmi::cli {

using Words = std::vector<std::string>;

std::size_t bytes_in(const std::string& option, const std::string& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  std::string unit;
  for (const unsigned char letter : text.substr(digits)) unit += static_cast<char>(std::toupper(letter));
  const std::size_t power = unit.empty() ? 0 : std::string_view("KMGT").find(unit[0]) + 1;
  const std::string rest = unit.substr(power > 0 ? 1 : 0);
  if (digits == 0 || !(rest.empty() || rest == "B" || (rest == "IB" && power > 0)))
    refuse(option + " takes a size such as 500MB or 2GB, not '" + text + "'");
  const double bytes =
      number<double>(option, text.substr(0, digits)) * std::pow(rest == "IB" ? 1024 : 1000, power);
  return static_cast<std::size_t>(std::ceil(std::min(bytes, 1e18)));
}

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
