#pragma once

#include <string>
#include <vector>

#include "bmi/output.hpp"
#include "output/text/grid.hpp"

// The parts of a fit's table, which its report shows too.

namespace bmi::output {

/// "NUTS, 4 chains of 1000 draws after 300 of warm-up, seed 1".
std::string method_line(const Fit& fit);

std::vector<Grid> grids_of(const Fit& fit, const TableOptions& options);

/// Each is empty if the fit has none.
std::string log_evidence_figure(const Fit& fit);
std::string log_likelihood_figure(const Fit& fit);

}  // namespace bmi::output
