#pragma once

#include <string>
#include <system_error>
#include <utility>

#include "bmi/error.hpp"

namespace bmi::cli {

/// The command line is wrong.
[[noreturn]] inline void refuse(std::string message, std::string hint = {}) {
  throw Error(Error::Kind::usage, {.message = std::move(message), .hint = std::move(hint)});
}

/// The system would not `act` ("read d.csv"), for the reason in the error number `cause`.
[[noreturn]] inline void cannot(const std::string& act, int cause, std::string hint = {}) {
  throw Error(Error::Kind::input, {.message = "cannot " + act + ": " + std::generic_category().message(cause),
                                   .hint = std::move(hint)});
}

}  // namespace bmi::cli
