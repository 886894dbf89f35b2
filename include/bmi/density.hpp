#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/model.hpp"

namespace bmi {

/// A posterior as a log density on unconstrained space, for a host's own sampler or optimiser. A point there
/// is a list of *coordinates*, which stands for the *values* of the parameters. Hierarchies stay as they are
/// written, and discrete parameters are summed out.
///
/// One thread at a time may use a `Density`. Copies share the compiled model and are otherwise independent,
/// so give each thread its own. It holds what it needs of the model and the data, with the `owner` of any
/// borrowed array. A span of the wrong length throws a usage `Error`.
class Density {
 public:
  /// Throws `Error` if the model or the data is wrong, or if a discrete parameter cannot be summed out. It
  /// does not ask whether the posterior is proper.
  Density(const Model& model, const Data& data);

  Density(const Density& other);
  Density(Density&& other) noexcept;
  Density& operator=(Density other) noexcept;
  ~Density();

  std::size_t dimension() const { return coordinate_names().size(); }

  /// "mu", "theta[A]": the element that each coordinate stands for. Those of a simplex or a matrix, which has
  /// fewer coordinates than elements, are numbered: "w.1".
  const std::vector<std::string>& coordinate_names() const;

  /// With all its constants and the log Jacobian, so that its integral is the evidence. It is -inf at a bad
  /// point, where the gradient means nothing. Only the first call of each kind allocates.
  double log_density(std::span<const double> coordinates);
  double log_density(std::span<const double> coordinates, std::span<double> gradient);

  /// Dispersed coordinates where the density and its gradient are finite. Throws if a search finds none.
  std::vector<double> start(std::uint64_t seed = 1);

  /// Every element of every parameter, then of every report, as `Fit::quantities` has them.
  const std::vector<std::string>& names() const;

  /// One value for each of `names`. A parameter that was summed out is drawn given the others, from `seed`,
  /// so use a new seed for each draw of a chain.
  std::vector<double> values(std::span<const double> coordinates, std::uint64_t seed = 1);

  /// The coordinates of a point, which gives every continuous parameter as it would for `evaluate`.
  std::vector<double> coordinates(const Data& point);

  /// What bmi did that a reader should know: missing values, sums over discrete parameters.
  const std::vector<std::string>& notes() const;

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace bmi
