#pragma once

#include <optional>

#include "math/objective.hpp"
#include "target/target.hpp"

namespace bmi::target {

/// What to maximise.
enum class Criterion {
  likelihood,
  posterior,                ///< The density of the parameters, on their own scale.
  unconstrained_posterior,  ///< That of the coordinates, which has the Jacobian too.
};

/// A criterion as a function of the coordinates of a target, which must centre nothing and outlive it.
class Objective final : public math::Objective {
 public:
  Objective(const Target& target, Criterion criterion);

  std::size_t dimension() const override { return target_.dimension(); }
  double value_and_gradient(std::span<const double> x, std::span<double> gradient) override;
  void hessian_times(std::span<const double> x, std::span<const double> direction,
                     std::span<double> product) override;
  Point parameters(std::span<const double> x) override;
  bool is_concave() const override { return is_concave_; }
  bool has_kinks() const override { return kinks_ > 0; }
  void round_kinks(std::span<const double> x, double loss) override;
  double cost() const override { return cost_; }

  /// An expression in the model's unknowns, as one in the coordinates.
  Expr in_coordinates(Expr x) { return in_coordinates_(x); }

  /// Such expressions as a program of the coordinates.
  exec::Program compile(std::span<const Expr> outputs);

  /// Their elements at `x`, one array after another.
  Point evaluate(std::span<const Expr> outputs, std::span<const double> x);

  /// The delta method: the sd of each element, if the coordinates are `x` plus standard normal multiples of
  /// the `axes`.
  Point spread(std::span<const Expr> outputs, std::span<const double> x, std::span<const Point> axes);

 private:
  const Target& target_;
  std::vector<Expr> coordinates_;
  std::vector<Expr> direction_;  ///< Inputs with the shapes of the coordinates.
  graph::Substitution in_coordinates_;
  std::size_t kinks_ = 0;
  bool is_concave_ = false;
  double cost_ = 0;
  std::optional<exec::Machine> gradient_;
  std::optional<exec::Machine> hessian_;
  std::optional<exec::Machine> parameters_;
  std::optional<exec::Machine> kink_slopes_;
};

}  // namespace bmi::target
