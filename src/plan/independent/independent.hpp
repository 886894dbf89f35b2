#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/rng.hpp"
#include "plan/backend.hpp"
#include "plan/draws/draw_table.hpp"

// Results that come from independent draws, with no Markov chain.

namespace bmi::plan {

struct DrawSource {
  /// Expressions in the model's unknowns, as a program whose inputs are one draw.
  std::function<exec::Program(std::span<const graph::Expr>)> compile;

  /// Some draws, one after another: at least one, and at most `wanted`. It is safe on several threads.
  std::function<std::vector<double>(Rng& rng, std::size_t wanted)> draw;

  std::size_t width = 0;  ///< How many numbers a draw has.
  double cost = 0;        ///< Roughly how many arithmetic operations it takes.

  /// If set, it gives a source that serves for these variables alone, and may be cheaper.
  std::function<DrawSource(Variables)> narrowed;
};

/// Fills in the figures that are missing from each of `fit.quantities` that `has_gap`, and says so. They come
/// from 100,000 draws, or fewer where those would be costly, or as many as the options ask for if that is
/// more.
void fill_from_draws(const Problem& problem, const DrawSource& source, const std::vector<bool>& has_gap,
                     Fit& fit);

/// Sets `fit.draws`, if the options want them.
void keep_draws(const Problem& problem, const DrawSource& source, Fit& fit);

}  // namespace bmi::plan
