#pragma once

#include <optional>

#include "conjugate/layer.hpp"
#include "model/model.hpp"

namespace bmi::conjugate {

/// Empty unless the site is a parameter whose prior is a beta, gamma, inverse gamma or Dirichlet, under any
/// name.
std::optional<Layer> as_layer(const model::Site& site);

}  // namespace bmi::conjugate
