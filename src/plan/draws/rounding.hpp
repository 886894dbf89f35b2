#pragma once

#include <span>
#include <string_view>

#include "math/objective.hpp"
#include "plan/backend.hpp"
#include "target/target.hpp"

// Draws from a density that rounding has deformed can pass every check of their mixing.

namespace bmi::plan {

enum class Rounding {
  slight,
  felt,     ///< Enough to be worth a better formula.
  ruinous,  ///< The posterior is finer than doubles, or lies beyond their range.
};

/// How much the last digit of each coordinate moves the log density at some `typical` points.
Rounding rounding_at(const target::Target& target, std::span<const target::Point> typical, bool has_gradient);

/// Whether the last digits move `objective` enough to shift the printed figures of a maximum at `summit`.
bool is_rough_at(const target::Target& target, math::Objective& objective, target::Point summit);

/// Makes `fit` afresh with the saddle-point form of each density that has one and an unknown shape. Returns
/// false, having done nothing, if there is none left to change.
bool refit_with_saddles(const Problem& problem, Fit& fit);

inline constexpr std::string_view ruinous_rounding =
    "The posterior is too narrow or too far out for the 16 digits of the arithmetic, and may be improper. "
    "Look for tied outcomes or an exact fit that let a scale shrink to nothing, and bound that scale below "
    "or "
    "model the rounding of the data; or centre data that have a huge offset.";

}  // namespace bmi::plan
