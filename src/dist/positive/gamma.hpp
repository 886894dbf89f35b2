#pragma once

#include "dist/law.hpp"

namespace bmi::dist {

/// The formulas of the gamma distribution, for each way of stating its shape and rate.
std::unique_ptr<Law> gamma_law(const Arguments& args, Expr shape, Expr rate, Expr log_rate);

}  // namespace bmi::dist
