#pragma once

#include "model/jeffreys/probes.hpp"

namespace bmi::model {

/// The prior between `lower` and `upper` that is proportional to these powers: a known family if it is one.
dist::Distribution power_prior(const Probes::Subject& subject, const Powers& powers, Expr lower, Expr upper);

}  // namespace bmi::model
