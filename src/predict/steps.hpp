#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/rng.hpp"
#include "exec/program.hpp"
#include "model/checkpoints.hpp"
#include "model/model.hpp"

// The steps that a simulation is made of. Each works on a block of draws at once.

namespace bmi::predict {

using graph::Expr;

/// For each input that is known so far, the first draw's elements, then the second's, and so on.
struct Block {
  std::size_t draws = 0;
  std::unordered_map<Expr, std::vector<double>> values;
};

/// Expressions in the inputs of a block, compiled once.
class Formulas {
 public:
  explicit Formulas(std::vector<Expr> outputs);

  /// Each expression in every draw.
  std::vector<std::vector<double>> operator()(const Block& block) const;

  double cost() const { return program_.cost(); }

 private:
  std::vector<Expr> outputs_;
  std::vector<Expr> inputs_;
  exec::Program program_;
};

/// The inputs that any of `expressions` depend on.
std::vector<Expr> inputs_of(std::span<const Expr> expressions);

/// Those of `d` and of its parts.
std::vector<Expr> arguments_of(dist::Distribution d);

/// A batch of outcomes, which the input `value` stands for.
struct Outcomes {
  Expr value;
  Shape batch;
  dist::Distribution distribution;
  Expr totals;  ///< Of a multinomial.
};

struct Step {
  std::function<void(Block&, Rng&)> run;  ///< Adds some inputs to the block. It is safe on several threads.
  std::size_t size = 0;                   ///< How many numbers it holds for each draw.
  double cost = 0;                        ///< Roughly how many arithmetic operations each draw takes.
};

/// Gives each of `inputs` the value of the matching formula.
Step formula_step(std::vector<Expr> inputs, std::vector<Expr> formulas);

/// Draws outcomes whose arguments are known by then, with their family's own sampler.
Step direct_step(const Outcomes& outcomes);

/// Whether outcomes can be written as a formula in their arguments and in noise that is free of `unknowns`.
bool can_recur(const dist::Distribution& d, std::span<const Expr> unknowns);

/// Draws outcomes whose arguments depend on one another, element by element, as in a Markov chain. Each
/// `can_recur`, so the whole is a recurrence on the noise, which the executor runs in linear time. The
/// `checkpoints` are those that lie on the cycle.
std::vector<Step> recurrence_steps(std::span<const Outcomes> cycle,
                                   std::span<const model::Checkpoint> checkpoints);

}  // namespace bmi::predict
