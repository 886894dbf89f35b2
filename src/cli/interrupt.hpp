#pragma once

#include <stop_token>

namespace bmi::cli {

/// From now on the first Ctrl-C requests a stop through the token, and the second ends the program.
std::stop_token catch_interrupt();

bool was_interrupted();

/// Ends the program as Ctrl-C would have, if there was one. A shell stops its script or loop only then.
void end_if_interrupted();

/// Undoes `catch_interrupt`, and ends the program if there was a Ctrl-C meanwhile.
void release_interrupt();

/// For work that takes no request to stop, and has nothing to show or to tidy: Ctrl-C ends the program.
auto interruptibly(const auto& work) {
  release_interrupt();
  auto result = work();
  catch_interrupt();
  return result;
}

}  // namespace bmi::cli
