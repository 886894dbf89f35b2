#pragma once

#include <optional>
#include <vector>

#include "model/outcome.hpp"

namespace bmi::plan {

/// One element of an observed site's value. A model's are numbered one site after another.
struct Observation {
  std::uint32_t site = 0;
  std::uint32_t element = 0;
};

std::vector<Observation> observations_of(const model::Model& model);

/// For each observation of `other`, the one of `first` that is the same value of the same cell. Nothing,
/// unless they pair off.
std::optional<Positions> match_observations(const model::NamedModel& first, const model::NamedModel& other);

}  // namespace bmi::plan
