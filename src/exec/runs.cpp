#include "exec/runs.hpp"

namespace bmi::exec {
namespace {

bool continues(const Positions& positions, std::size_t i, Pattern pattern) {
  return i + 1 < positions.size() && positions[i + 1] == positions[i] + (pattern == Pattern::ranges ? 1 : 0);
}

}  // namespace

Pattern pattern_of(const Positions& positions) {
  for (const Pattern pattern : {Pattern::repeats, Pattern::ranges}) {
    std::size_t runs = 0;
    for (std::size_t i = 0; i < positions.size(); ++i) runs += continues(positions, i, pattern) ? 0 : 1;
    if (runs * long_run <= positions.size()) return pattern;
  }
  return Pattern::none;
}

Positions run_ends(const Positions& positions, Pattern pattern) {
  Positions ends(positions.size());
  for (std::size_t i = ends.size(); i-- > 0;)
    ends[i] = continues(positions, i, pattern) ? ends[i + 1] : static_cast<std::int32_t>(i + 1);
  return ends;
}

}  // namespace bmi::exec
