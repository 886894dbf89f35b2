#pragma once

#include "output/html/markup.hpp"
#include "output/html/subject.hpp"

// Each is a gallery of a bounded size, or nothing where it does not apply.

namespace bmi::output::html {

Html posterior_plots(const Subject& subject);
Html interval_plots(const Subject& subject);
Html chain_plots(const Subject& subject);
Html pair_plots(const Subject& subject);

/// For each outcome with fitted rows, the data against its predictive distribution, and the checks of that.
Html predictive_plots(const Prediction& prediction);

}  // namespace bmi::output::html
