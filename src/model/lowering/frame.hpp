#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/shape.hpp"
#include "base/source.hpp"

// A loop's body is lowered once, for all its passes together: every value that depends on the loop's variable
// gains a first axis. So a loop becomes the same array ops as the model written on whole arrays.

namespace bmi::model {

struct Frame;

/// Null outside any loop, where there is one pass.
using FramePtr = std::shared_ptr<const Frame>;

/// Passes that are lowered together, in the order in which they would run. A nested loop has several for each
/// pass of the frame around it; a branch has some of them.
struct Frame {
  FramePtr outer;
  Positions outer_pass;  ///< For each pass.
};

FramePtr make_frame(FramePtr outer, Positions outer_pass);

inline std::size_t pass_count(const FramePtr& frame) { return frame ? frame->outer_pass.size() : 1; }

/// For each pass of `frame`, the pass of `ancestor` that it lies in.
Positions passes_in(const FramePtr& frame, const FramePtr& ancestor);

/// When a statement runs: its passes, and its place in the source.
struct Moment {
  FramePtr frame;
  std::size_t statement = 0;
};

/// Whether pass `a_pass` of `a` would run before pass `b_pass` of `b`, if the loops ran pass by pass.
bool runs_before(const Moment& a, std::int32_t a_pass, const Moment& b, std::int32_t b_pass);

/// Thrown when a value has no one shape over the passes of `frame`, as with `y[1..t]`. Whoever can use such
/// values catches it, and lowers each group of passes with the same key apart.
struct Ragged {
  FramePtr frame;
  std::vector<std::uint64_t> keys;
  Span where;

  /// The passes of `ancestor` in groups that have one shape.
  std::vector<FramePtr> groups_in(const FramePtr& ancestor) const;
};

/// Thrown when a loop's passes cannot be lowered together, because its course depends on earlier passes.
struct NeedsEarlierPasses {};

}  // namespace bmi::model
