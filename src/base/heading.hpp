#pragma once

#include "bmi/fit.hpp"

namespace bmi {

/// All that a fit says of how it was made and whether to trust it, with none of its figures or draws.
inline Fit heading_of(const Fit& fit) {
  return {.method = fit.method,
          .reason = fit.reason,
          .prior_only = fit.prior_only,
          .trusted = fit.trusted,
          .warnings = fit.warnings,
          .notes = fit.notes,
          .draws = {fit.draws.chains, fit.draws.per_chain},
          .seed = fit.seed,
          .interval = fit.interval,
          .hdi = fit.hdi,
          .warmup = fit.warmup,
          .divergences = fit.divergences,
          .inputs = fit.inputs};
}

}  // namespace bmi
