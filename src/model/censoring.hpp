#pragma once

#include "model/simulation.hpp"

namespace bmi::model {

/// Censors again the outcomes whose bounds were made from themselves, as in `upper = if(event, inf, time)`.
/// Each keeps the bound that the data gave it, which is none where the event was seen. Bounds that are fixed
/// in advance say nothing of the parameters, so the likelihood is the right one. The column that says what
/// was seen, `event`, then follows from the draws. Throws if there is no such column.
void restore_censoring(Simulation& simulation);

}  // namespace bmi::model
