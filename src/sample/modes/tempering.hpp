#pragma once

#include "sample/modes/survey.hpp"

namespace bmi::sample {

/// A sampler, ready to draw, by parallel tempering. Each chain is the top of its own ladder of densities,
/// which leads down to a normal that spans the surveyed modes, so it can reach modes that the survey did not.
std::unique_ptr<Sampler> make_tempering(const Terrain& terrain, const Survey& survey, std::size_t chains);

}  // namespace bmi::sample
