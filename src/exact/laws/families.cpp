#include "exact/laws/families.hpp"

namespace bmi::exact {

LawPointer law_of(const Kernel& kernel) {
  if (kernel.mixed || !kernel.is_finite() || kernel.has_infinite_mass()) return nullptr;
  for (const auto match : {match_normal, match_beta, match_gamma, match_uniform, match_power_law}) {
    if (LawPointer law = match(kernel)) return truncated(std::move(law), {kernel.lower, kernel.upper});
  }
  return nullptr;
}

}  // namespace bmi::exact
