#pragma once

#include <span>
#include <string>

#include "bmi/calibrate.hpp"

namespace bmi::plan {

/// Tests the ranks of each of `quantities`, and counts the fits that failed.
Calibration judge(std::span<const std::string> quantities, std::span<const Replicate> replicates,
                  double level);

}  // namespace bmi::plan
