#include "bmi/memory.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"

namespace bmi {

std::size_t max_memory_named(std::string_view size) {
  double count = 0;
  const char* const end = size.data() + size.size();
  const auto [stop, fault] = std::from_chars(size.data(), end, count, std::chars_format::fixed);
  const std::string unit = lower_case(std::string(stop, end));
  const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  const std::string rest = unit.substr(power > 0 ? 1 : 0);
  const bool is_binary = rest == "ib" && power > 0;
  if (fault != std::errc{} || !(count >= 0) || !(rest.empty() || rest == "b" || is_binary))
    fail_usage(format("the cap on memory must be a size such as 500MB or 2GB, not '{}'", size));
  const double bytes = count * std::pow(is_binary ? 1024 : 1000, power);
  return static_cast<std::size_t>(std::ceil(std::min(bytes, 1e18)));
}

}  // namespace bmi
