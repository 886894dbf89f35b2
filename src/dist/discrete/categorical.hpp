#pragma once

#include "dist/law.hpp"

namespace bmi::dist {

/// The first category, counted from 1, at which the running share of `weights` reaches `p`.
Expr category_at(Expr p, Expr weights);

}  // namespace bmi::dist
