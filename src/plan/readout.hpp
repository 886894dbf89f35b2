#pragma once

#include "discrete/collapse.hpp"
#include "plan/backend.hpp"
#include "plan/draw_table.hpp"
#include "target/target.hpp"

namespace bmi::plan {

/// Turns a sampler's coordinates into the variables that a problem keeps. Where those need parameters that
/// were summed out, it draws them afresh for each draw of the others.
class Readout {
 public:
  /// `summed` is null if nothing was.
  Readout(const Problem& problem, target::Target& target, const discrete::Sum* summed);

  /// Sets a chain's draws from `first` on. Different chains may be recorded on different threads.
  void record(DrawTable& table, std::size_t chain, std::size_t first, const sample::Trace& trace) const;

 private:
  const target::Target& target_;
  const discrete::Sum* summed_;
  std::uint64_t seed_;
  exec::Program variables_;
  std::optional<exec::Program> log_tables_;
};

}  // namespace bmi::plan
