#pragma once

#include "bmi/error.hpp"

namespace bmi::fuzz {

/// Runs `work`, which may refuse its input. Any other exception ends the process, and so is a finding.
template <typename Work>
void allowing_refusal(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::internal || error.diagnostic().message.empty()) throw;
  }
}

}  // namespace bmi::fuzz
