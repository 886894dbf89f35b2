#include "model/lowering/frame.hpp"

#include <numeric>
#include <unordered_map>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"

namespace bmi::model {
namespace {

std::size_t depth(const Frame* frame) { return frame ? 1 + depth(frame->outer.get()) : 0; }

}  // namespace

FramePtr make_frame(FramePtr outer, Positions outer_pass) {
  return std::make_shared<const Frame>(Frame{std::move(outer), std::move(outer_pass)});
}

Positions passes_in(const FramePtr& frame, const FramePtr& ancestor) {
  Positions passes(pass_count(frame));
  std::iota(passes.begin(), passes.end(), 0);
  for (const Frame* inner = frame.get(); inner != ancestor.get(); inner = inner->outer.get()) {
    for (std::int32_t& pass : passes) pass = inner->outer_pass[pass];
  }
  return passes;
}

bool runs_before(const Moment& a, std::int32_t a_pass, const Moment& b, std::int32_t b_pass) {
  const Frame* a_frame = a.frame.get();
  const Frame* b_frame = b.frame.get();
  while (a_frame != b_frame) {
    const bool a_is_deeper = depth(a_frame) >= depth(b_frame);
    const Frame*& frame = a_is_deeper ? a_frame : b_frame;
    std::int32_t& pass = a_is_deeper ? a_pass : b_pass;
    pass = frame->outer_pass[pass];
    frame = frame->outer.get();
  }
  return a_pass != b_pass ? a_pass < b_pass : a.statement < b.statement;
}

std::vector<FramePtr> Ragged::groups_in(const FramePtr& ancestor) const {
  std::vector<std::uint64_t> folded(pass_count(ancestor));
  const Positions outer = passes_in(frame, ancestor);
  for (std::size_t pass = 0; pass < outer.size(); ++pass)
    folded[outer[pass]] = hash_mix(folded[outer[pass]], keys[pass]);

  std::unordered_map<std::uint64_t, std::size_t> group_of;
  std::vector<Positions> members;
  for (std::size_t pass = 0; pass < folded.size(); ++pass) {
    const auto [group, is_new] = group_of.emplace(folded[pass], members.size());
    if (is_new) members.emplace_back();
    members[group->second].push_back(static_cast<std::int32_t>(pass));
  }
  if (members.size() < 2)
    fail(where, "the items of an array must be alike, and these differ in length or kind");

  std::vector<FramePtr> groups;
  for (Positions& passes : members) groups.push_back(make_frame(ancestor, std::move(passes)));
  return groups;
}

}  // namespace bmi::model
