#pragma once

#include <span>
#include <string>
#include <string_view>

namespace bmi {

/// "did you mean 'x'?" for the candidate that `word` is probably a misspelling of; else empty.
std::string did_you_mean(std::string_view word, std::span<const std::string> candidates);

/// `text` with its ASCII letters in lower case.
std::string lower_case(std::string_view text);

}  // namespace bmi
