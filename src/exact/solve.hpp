#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "base/rng.hpp"
#include "bmi/quantity.hpp"
#include "model/model.hpp"

namespace bmi::exact {

/// Why a model has no closed form that we can find.
struct Declined {
  std::string reason;  ///< "mu is the location of a cauchy likelihood, which has no conjugate prior"
  Span where;
};

/// Which interval to give.
struct IntervalChoice {
  double mass = 0.95;
  bool shortest = false;
};

/// A posterior in closed form. The model must outlive it.
class Posterior {
 public:
  virtual ~Posterior() = default;

  /// What was found, as a sentence.
  virtual std::string description() const = 0;

  /// NaN when a prior is not normalised.
  virtual double log_evidence() const = 0;

  /// The figures of one element, with no names filled in.
  /// A figure with no closed form is left NaN, and then `needs_draws` is set. An `mcse` of 0 says that the
  /// mean and sd are settled: one that is still NaN does not exist.
  struct Marginal {
    Quantity figures;
    bool needs_draws = false;
  };
  using Take = std::function<void(Marginal)>;

  /// Gives `take` each element of `value`, an expression in the model's unknowns, in order. They come one at
  /// a time because the figures of many groups outweigh their data.
  virtual void marginals(graph::Expr value, IntervalChoice interval, const Take& take) const = 0;

  /// An independent draw of all the model's unknowns, one after another. It is safe on several threads.
  virtual void draw(Rng& rng, std::span<double> unknowns) const = 0;

  /// Like `draw`, but it may leave alone the unknowns that some expressions do not read.
  struct PartialDraw {
    std::function<void(Rng& rng, std::span<double> unknowns)> draw;
    std::size_t count = 0;  ///< How many it draws.
  };

  /// Empty if all must be drawn.
  virtual std::optional<PartialDraw> partial_draw(std::span<const graph::Expr>) const { return {}; }

 protected:
  static void leave_to_draws(graph::Expr value, const Take& take) {
    for (std::size_t i = 0; i < value->size; ++i) take({.needs_draws = true});
  }
};

std::variant<std::unique_ptr<const Posterior>, Declined> solve(const model::Model& model);

}  // namespace bmi::exact
