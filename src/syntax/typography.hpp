#pragma once

#include <string>
#include <string_view>

namespace bmi::syntax {

/// A model's text with plain marks for the typeset ones that have only one reading, such as − and ×.
/// Comments and quoted text are left as they are.
std::string with_plain_marks(std::string_view text);

}  // namespace bmi::syntax
