#pragma once

#include <vector>

#include "exact/laws/law.hpp"

namespace bmi::exact {

LawPointer normal_law(double mean, double sd);
LawPointer student_t_law(double df, double location, double scale);
LawPointer beta_law(double a, double b);

/// The law of x, where x^exponent is gamma(shape, rate).
LawPointer gamma_law(double shape, double rate, double exponent);

// A whole number, plus a count whose arguments are those that a model would give it.

LawPointer shifted_poisson_law(double shift, double rate);
LawPointer shifted_binomial_law(double shift, double n, double p);
LawPointer shifted_neg_binomial_law(double shift, double mean, double dispersion);

/// `law`, given that it lies between the bounds; itself if they cut nothing off.
LawPointer truncated(LawPointer law, Interval bounds);

/// The weights are in logs, and need not sum to 1.
LawPointer mixture_law(std::vector<double> log_weights, std::vector<LawPointer> parts);

// The member of each family whose density is proportional to the formula of a kernel; null if there is none.
// The kernel's mass must be finite, and the result may reach beyond its bounds.

LawPointer match_normal(const Kernel& kernel);
LawPointer match_beta(const Kernel& kernel);
LawPointer match_gamma(const Kernel& kernel);
LawPointer match_power_law(const Kernel& kernel);
LawPointer match_uniform(const Kernel& kernel);

/// The law whose density is proportional to `kernel`, from the first family that has one; null if none does.
LawPointer law_of(const Kernel& kernel);

/// A density holds shape - 1, so a smaller shape than this has lost too many of its digits.
inline constexpr double smallest_shape = 1e-7;

}  // namespace bmi::exact
