#pragma once

#include "bmi/data.hpp"
#include "bmi/fit.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"

namespace bmi {

/// Independent draws from the priors, to set beside a fit of the same model, data and options, whose names
/// they share. They cover the kept parameters whose priors are proper, as are those above them, and the
/// reports that follow from those alone. The others have no column.
Draws draw_priors(const Model& model, const Data& data, const Options& options = {});

}  // namespace bmi
