#pragma once

#include "model/model.hpp"

namespace bmi::target {

/// The first site whose density may jump as a parameter moves, which a gradient cannot see; else null.
/// Kinks do not count, and nor do the walls beyond which the density is zero.
const model::Site* find_jump(const model::Model& model);

}  // namespace bmi::target
