#pragma once

#include <memory>

#include "bmi/simulate.hpp"
#include "model/simulation.hpp"
#include "plan/prior/prior.hpp"

namespace bmi::plan {

/// A model with its outcomes to be drawn. Throws at a `factor`.
model::Simulation lower_drawable(const Model& model, const Data& data, const SimulateOptions& options);

/// The source of its draws, which must not outlive it. Throws at an improper prior, or any other site that
/// cannot be drawn.
std::shared_ptr<Prior> prior_of(const model::Simulation& simulation, std::uint64_t seed);

/// The outcomes that none of the data's cells can be worked out from, such as `abs(y)`.
std::vector<const model::Outcome*> one_way_outcomes(const model::Simulation& simulation);

}  // namespace bmi::plan
