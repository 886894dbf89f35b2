#pragma once

#include <array>
#include <functional>

#include "model/lowering/context.hpp"

// Moving values between frames.

namespace bmi::model {

/// A value for each pass of the scope, taken from the given part at the given pass of that part.
/// Throws `Ragged` if the parts that are taken differ in shape.
Value merge_parts(const Scope& at, std::span<const Value> parts, const Positions& part_of,
                  const Positions& pass_in_part, Span where);

/// A value of an outer frame, for each of these passes of that frame.
Value take_passes(const Value& value, const Positions& passes);

/// `lower` in each of some frames that share out the scope's passes, merged.
Value lower_apart(const Scope& at, std::span<const FramePtr> groups, Span where,
                  const std::function<Value(const Scope&, std::size_t group)>& lower);

/// The passes where a condition holds and those where it does not; either may have none.
std::array<FramePtr, 2> divide_passes(const Scope& at, const std::vector<bool>& holds);

/// `lower`, done again for groups of passes if it meets values that are ragged.
Value lower_ragged(const Scope& at, Span where, const std::function<Value(const Scope&)>& lower);

/// The one length of an array in every pass. Throws `Ragged` if there is none.
std::size_t common_length(const Scope& at, const std::vector<std::uint64_t>& lengths, Span where);

}  // namespace bmi::model
