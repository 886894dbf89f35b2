#pragma once

#include <string_view>

#include "bmi/options.hpp"

namespace bmi::output {

struct MethodNames {
  std::string_view key;    ///< In JSON.
  std::string_view title;  ///< In a table.
};

MethodNames names_of(Method method);

}  // namespace bmi::output
