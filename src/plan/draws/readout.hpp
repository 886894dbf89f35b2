#pragma once

#include "plan/backend.hpp"
#include "plan/draws/draw_table.hpp"
#include "plan/reduction.hpp"
#include "target/target.hpp"

namespace bmi::plan {

/// Turns a sampler's coordinates into the variables that a problem keeps. Where those need parameters that
/// were summed or integrated out, it draws them afresh for each draw of the others.
class Readout {
 public:
  Readout(const Problem& problem, target::Target& target, const Reduction& reduction);

  /// Sets a chain's draws from `first` on. Different chains may be recorded on different threads.
  void record(DrawTable& table, std::size_t chain, std::size_t first, const sample::Trace& trace) const;

 private:
  const target::Target& target_;
  std::uint64_t seed_;

  // Each is null unless it removed a parameter that the kept variables need.
  const discrete::Sum* summed_ = nullptr;
  const gaussian::Conditional* integrated_ = nullptr;

  std::optional<exec::Program>
      variables_;  ///< Its last inputs are the summed, the layers, and the integrated.
  std::optional<exec::Program> log_tables_;
  std::optional<exec::Program> rotated_;

  /// The layers that the kept variables need, each with the program for its arguments.
  std::vector<std::pair<const conjugate::Layer*, exec::Program>> layers_;
};

}  // namespace bmi::plan
