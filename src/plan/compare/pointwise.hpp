#pragma once

#include <functional>
#include <span>

#include "base/deadline.hpp"
#include "plan/compare/terms.hpp"
#include "plan/draws/posterior_draws.hpp"

namespace bmi::plan {

/// Receives the log likelihoods of the units from `first` on: all the draws of one, then those of the next.
using VisitUnits = std::function<void(std::size_t first, std::span<const double> values)>;

/// Works out the log likelihood of each of `units`, which list their terms, at every draw. It holds only a
/// block of them for each thread, and may call `visit` on several at once. It counts each unit on the
/// deadline, and throws if the user stops it.
void stream_log_likelihood(const model::Model& model, const Terms& terms, std::span<const Positions> units,
                           const PosteriorDraws& draws, int threads, const Deadline& deadline,
                           const VisitUnits& visit);

}  // namespace bmi::plan
