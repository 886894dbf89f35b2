#pragma once

#include "dist/distribution.hpp"

// `jeffreys(lower =, upper =)` has no density until the model's likelihoods give it one.

namespace bmi::dist {

bool is_jeffreys(const Family& family);

/// What it becomes where it is of no known family. `log_kernel` is a formula in the parameter itself, and so
/// is one of the arguments of the result, which gives the density of that parameter alone.
Distribution derived_prior(Expr lower, Expr upper, Expr log_kernel);

/// The same with a mass of 1, if quadrature finds the mass finite at a bearable cost. Each element of
/// `log_kernel` must depend on its own element of the input `parameter` and on nothing else that varies.
Distribution normalised_prior(Expr lower, Expr upper, Expr log_kernel, Expr parameter);

/// `d` without that formula, if it has one. It draws as `d` does, and does not seem to depend on its own
/// value.
Distribution without_kernel(Distribution d);

}  // namespace bmi::dist
