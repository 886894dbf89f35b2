#pragma once

#include <map>

#include "exec/places.hpp"

namespace bmi::exec {

struct PositionRuns {
  Pattern pattern = Pattern::none;
  const std::int32_t* ends = nullptr;
};

/// Chooses the kernels for the tasks of each pass, merging neighbours where one kernel does both.
class Fuser {
 public:
  Fuser(Code& code, std::span<const Task> tasks, Places& places, Usage usage)
      : code_(code), tasks_(tasks), places_(places), usage_(usage) {}

  /// `members` are all the tasks of one pass, in order.
  void append_pass(std::span<const std::uint32_t> members);

 private:
  class Pass;

  Code& code_;
  std::span<const Task> tasks_;
  Places& places_;
  Usage usage_;

  // A product shares its matrix with its adjoint, and a gather its runs with its scatter.
  std::map<const Positions*, PositionRuns> position_runs_;
};

}  // namespace bmi::exec
