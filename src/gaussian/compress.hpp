#pragma once

#include "gaussian/normal_site.hpp"
#include "model/shortened.hpp"

namespace bmi::gaussian {

/// Replaces by its sufficient statistics each normal or lognormal likelihood whose mean is a known
/// combination of a few unknown terms, and whose rows share a few unknown scales. Empty if there is none.
std::optional<model::Shortened> compress(const model::Model& model);

}  // namespace bmi::gaussian
