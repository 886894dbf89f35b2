#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/traverse.hpp"
#include "math/log_density.hpp"
#include "math/whole_coordinates.hpp"
#include "model/model.hpp"
#include "target/centring.hpp"
#include "target/density.hpp"
#include "target/flat.hpp"

namespace bmi::target {

/// How one latent site is sampled.
struct Block {
  const model::Site* site = nullptr;
  dist::Support support;  ///< Its prior's, narrowed.
  Transform transform;
  std::optional<Centring> centring;
  std::size_t first_value = 0;       ///< Where its elements start among the values of all the unknowns.
  std::size_t first_coordinate = 0;  ///< And among the coordinates.
  std::size_t first_setting = 0;     ///< And among the settings, where its precisions precede its estimates.
};

/// The posterior of a model, as a density on unconstrained space (whole numbers, for a discrete parameter)
/// with all its constants. A point there is a list of *coordinates*; it stands for the *values* of the
/// model's unknowns. The model must outlive the target, and one thread at a time may use it.
class Target {
 public:
  /// Throws at the prior of a parameter that has no possible value. If `model` is what is left of another
  /// once some parameters are summed out, that one is `stated`, and says where the rest can live. The sites
  /// `as_written` are not centred.
  Target(const model::Model& model, bool centre_hierarchies, const model::Model* stated = nullptr,
         std::span<const model::Site* const> as_written = {});

  const model::Model& model() const { return model_; }
  std::span<const Block> blocks() const { return blocks_; }
  const Block* block_of(Expr unknown) const;  ///< Null if it is not one of this model's.
  std::size_t dimension() const { return dimension_; }
  const std::vector<math::WholeCoordinates::Coordinate>& whole() const { return whole_; }
  bool has_hierarchy() const { return !settings_.empty(); }

  /// Sentences for the reader on what was narrowed and rewritten.
  const std::vector<std::string>& notes() const { return notes_; }

  /// The settings of every `Centring`. Changing them changes what coordinates mean, and not the posterior of
  /// the values. A density or machine keeps those that it was made with.
  const Point& settings() const { return settings_; }
  void set_settings(Point settings);

  /// Makes each later density, and any objective, throw `Stopped` once the user asks to stop. So whatever
  /// evaluates them ends promptly, without having to look.
  void heed(Deadline deadline) { deadline_ = std::move(deadline); }
  const Deadline& deadline() const { return deadline_; }

  std::unique_ptr<math::LogDensity> density() const { return make_density(programs_, settings_, deadline_); }

  Point values_at(std::span<const double> coordinates);

  /// Not finite for a value that is outside its support, or on the edge.
  Point coordinates_of(std::span<const double> values);

  /// Expressions in the model's unknowns, as a program of the coordinates. Run it on a `machine`. Any
  /// `others` that they depend on are its last inputs.
  exec::Program compile(std::span<const Expr> outputs, std::span<const Expr> others = {});

  /// A machine with the settings loaded, for a program whose inputs are one array for each block and then
  /// the settings.
  exec::Machine machine(const exec::Program& program) const;

  // For building other programs.

  /// The log density of the coordinates, once `substitution` has replaced the unknowns.
  Total log_density(graph::Substitution& substitution) const;

  /// An expression in the unknowns, as one in the coordinates and settings.
  Expr in_coordinates(Expr x) { return in_coordinates_(x); }

  /// The terms of the log density, unsummed, in the coordinates.
  std::vector<Expr> terms() { return terms(in_coordinates_); }

  /// Puts `definitions`, one for each block, in place of the unknowns, which they may mention themselves.
  graph::Substitution substitution(std::span<const Expr> definitions) const;

  /// The coordinates of each block, and then the settings.
  std::vector<Expr> inputs() const;

 private:
  std::vector<Expr> terms(graph::Substitution& substitution) const;
  void add_block(const model::Site& site, const dist::Support& support, bool may_centre);

  const model::Model& model_;
  std::vector<Block> blocks_;
  std::unordered_map<Expr, std::size_t> block_numbers_;
  std::vector<math::WholeCoordinates::Coordinate> whole_;
  std::size_t value_count_ = 0;
  std::size_t dimension_ = 0;
  Point settings_;
  Deadline deadline_;
  std::vector<std::string> notes_;
  graph::Substitution in_coordinates_;
  std::shared_ptr<DensityPrograms> programs_;
  std::optional<exec::Program> forward_;
  std::optional<exec::Program> inverse_;
};

}  // namespace bmi::target
