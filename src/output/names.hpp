#pragma once

#include <string_view>

#include "bmi/options.hpp"

namespace bmi::output {

struct MethodNames {
  std::string_view key;    ///< In JSON.
  std::string_view title;  ///< In a table.
};

MethodNames names_of(Method method);

inline bool gives_point_estimates(Method method) { return method == Method::map || method == Method::mle; }

}  // namespace bmi::output
