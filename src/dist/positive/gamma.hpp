#pragma once

#include "dist/law.hpp"

namespace bmi::dist {

/// The formulas of the gamma distribution, for each way of stating its shape and rate.
std::unique_ptr<Law> gamma_law(const Arguments& args, Expr shape, Expr rate, Expr log_rate);

/// It is also that of any function of a gamma variable, such as its reciprocal.
Squares gamma_information(const Differential& d, Expr shape, Expr log_rate);

}  // namespace bmi::dist
