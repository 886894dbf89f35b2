#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "base/deadline.hpp"
#include "exec/program.hpp"
#include "math/log_density.hpp"
#include "target/flat.hpp"
#include "target/total.hpp"

namespace bmi::target {

/// The programs for a log density and for its gradient, each compiled when it is first wanted.
class DensityPrograms {
 public:
  /// `inputs` are the `coordinates` arrays, and then any settings.
  DensityPrograms(Total log_density, std::vector<graph::Expr> inputs, std::size_t coordinates)
      : log_density_(log_density), inputs_(std::move(inputs)), coordinates_(coordinates) {}

  std::span<const graph::Expr> coordinates() const { return std::span(inputs_).first(coordinates_); }

  // These are safe on several threads, so long as nothing else is adding to the graph.
  const exec::Program& value();
  const exec::Program& value_and_gradient();

  /// That of the costliest program that has been wanted.
  double cost();

 private:
  Total log_density_;
  std::vector<graph::Expr> inputs_;
  std::size_t coordinates_;
  std::recursive_mutex compiling_;
  std::optional<exec::Program> value_;
  std::optional<exec::Program> value_and_gradient_;
};

/// It throws `Stopped` in place of each evaluation once `deadline` is cancelled.
std::unique_ptr<math::LogDensity> make_density(std::shared_ptr<DensityPrograms> programs, Point settings,
                                               Deadline deadline = {});

}  // namespace bmi::target
