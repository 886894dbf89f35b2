#pragma once

#include "bmi/stored.hpp"
#include "model/model.hpp"

namespace bmi::plan {

/// The fit that stored draws stand for, with the quantities of those parameters of `fitted` that they have.
/// Its draws are theirs and then the sampler's own. Throws if they belong to another model or other data.
Fit restore(const Model& model, const Data& data, const model::Model& fitted, StoredDraws stored,
            const Options& options);

}  // namespace bmi::plan
