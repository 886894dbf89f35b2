#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "predict/steps.hpp"

namespace bmi::predict {

/// Why a site cannot be simulated.
struct Obstacle {
  const model::Site* site = nullptr;
  std::string reason;
};

/// The totals of latent multinomial sites, by their values.
using Totals = std::unordered_map<Expr, Expr>;

/// Draws some sites of a model from their distributions, parents first, given the values of the other
/// unknowns. A *row* is one draw: the elements of several arrays, one array after another. The model must
/// outlive it.
class Simulator {
 public:
  /// `sites` may be latent or observed. Where an argument mentions an observed value, it keeps that value.
  static std::variant<Simulator, Obstacle> prepare(const model::Model& model,
                                                   std::span<const model::Site* const> sites,
                                                   const Totals& totals = {});

  /// The inputs that make up a given row: the model's unknowns that are not drawn, in order.
  std::span<const Expr> given() const { return given_; }

  /// Those that make up a drawn row, one for each site. A latent site's is its own value.
  std::span<const Expr> drawn() const { return drawn_; }

  /// How many rows to ask for at a time: enough to repay the fixed cost of a call, and few enough for the
  /// cache.
  std::size_t block_size() const;

  /// Roughly how many arithmetic operations a row takes.
  double cost() const;

  /// `count` rows, each given one of the rows in `given`. An outcome is NaN where its arguments are invalid.
  /// It is safe on several threads.
  std::vector<double> draw(std::size_t count, std::span<const double> given, Rng& rng) const;

 private:
  Simulator() = default;

  std::vector<Expr> given_;
  std::vector<Expr> drawn_;
  std::vector<Step> steps_;
};

}  // namespace bmi::predict
