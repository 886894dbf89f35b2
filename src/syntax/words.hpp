#pragma once

#include <cstddef>
#include <string_view>

#include "base/source.hpp"

namespace bmi::syntax {

bool is_reserved(std::string_view word);

/// Throws: a reserved word is used as a name.
[[noreturn]] void fail_reserved(Span word);

/// The name or reserved word that `text` starts with; empty if there is none.
std::string_view leading_word(std::string_view text);

/// The word, number or single character that `text` starts with.
std::string_view leading_token(std::string_view text);

/// `text` without the spaces or comment that it starts with.
std::string_view after_blanks(std::string_view text);

}  // namespace bmi::syntax
