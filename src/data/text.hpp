#pragma once

#include <string>
#include <string_view>

#include "base/source.hpp"

namespace bmi::data {

/// Whether `decode` would have nothing to do, as with most files.
bool is_decoded(std::string_view bytes, const std::string& encoding);

/// A file's bytes as `composed` UTF-8, with no byte-order mark and a line feed for every line ending. Throws,
/// with `hint` as the fix, if they are not text in `encoding`.
Source decode(Source file, const std::string& encoding, std::string_view hint);

/// UTF-8 with its accents joined to their letters (NFC), so that words that look alike are equal.
std::string composed(std::string text);

/// `text` without the spaces around it, no-break and zero-width ones included.
std::string_view trimmed(std::string_view text);

/// Users' text for a message: in single quotes, on one line, and cut short if it is long.
std::string in_quotes(std::string_view text);

}  // namespace bmi::data
