#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/format.hpp"
#include "base/source.hpp"
#include "bmi/error.hpp"

namespace bmi {

// Messages and hints are in the modeller's words, start in lower case and have no full stop.

/// Throws: the model or the data is wrong.
[[noreturn]] void fail(Span where, std::string message, std::string hint = {}, std::vector<Note> notes = {});
[[noreturn]] void fail(Location where, std::string message, std::string hint = {},
                       std::vector<Note> notes = {});

/// Throws: an option has a bad value.
[[noreturn]] void fail_usage(std::string message, std::string hint = {});

/// Throws: bmi itself is at fault.
[[noreturn]] void fail_internal(std::string_view what);

/// Checks an invariant of ours, in every kind of build.
inline void ensure(bool holds, std::string_view invariant) {
  if (!holds) fail_internal(invariant);
}

}  // namespace bmi
