#pragma once

#include "bmi/many.hpp"

namespace bmi::output {

/// Throws a usage `Error` unless there are whole labels for just so many results.
void require_one_each(const GroupLabels& groups, std::size_t results);

}  // namespace bmi::output
