#pragma once

#include "dist/distribution.hpp"
#include "model/lowering/align.hpp"

namespace bmi::model {

/// Matches the arguments of a call to one of the parameterisations of its distribution.
Value lower_distribution(const Scope& at, const syntax::Call& call, Span where);

/// `ordered` is laid out like the distribution inside it, and then takes the last axis for its outcome.
bool is_ordered(const DistributionCall& call);

/// The axes that a multivariate distribution adds.
Axes event_axes(const Scope& at, const DistributionCall& call);

/// `value` as an outcome of the distribution: numbers, with the event's axes as its core. Labels become their
/// places among a categorical distribution's.
Value as_outcome(const Scope& at, const DistributionCall& call, Value value, Span where);

/// The layout on which the distribution's arguments combine with one another, and with `outcome` if given.
Layout batch_layout(const Scope& at, const DistributionCall& call, const Value* outcome = nullptr,
                    Span name = {});

/// The distribution for each member of `batch`, which is the layout of what the user called `target`.
dist::Distribution instantiate(const Scope& at, const DistributionCall& call, const Layout& batch,
                               Span target);

/// The same for a prior, which alone may be `jeffreys`.
dist::Distribution instantiate_prior(const Scope& at, const DistributionCall& call, const Layout& batch,
                                     Span target);

}  // namespace bmi::model
