#pragma once

#include <string_view>

#include "bmi/options.hpp"

namespace bmi::output {

/// As a table gives it.
std::string_view title_of(Method method);

inline bool gives_point_estimates(Method method) { return method == Method::map || method == Method::mle; }

}  // namespace bmi::output
