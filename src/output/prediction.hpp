#pragma once

#include <string>
#include <vector>

#include "bmi/predict.hpp"
#include "output/text/grid.hpp"

// The parts of a prediction's table, which its report shows too.

namespace bmi::output {

/// Of a long outcome with gaps, it is the gaps that are news. It adds to `notes` if it leaves out the rest.
Fit fit_to_show(const Prediction& prediction, const TableOptions& options, std::vector<std::string>& notes);

// For an outcome that has a check: its verdict, and then its statistics and surprises.
std::string check_line(const PredictedOutcome& outcome);
std::vector<Grid> check_grids(const Fit& fit, const PredictedOutcome& outcome);

}  // namespace bmi::output
