#pragma once

#include <functional>
#include <list>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "bmi/fit.hpp"
#include "model/checkpoints.hpp"
#include "model/excerpt.hpp"
#include "model/generative.hpp"
#include "predict/steps.hpp"

namespace bmi::plan {

/// All the draws of each of some elements.
using Columns = std::vector<std::vector<double>>;

/// Draws a generative model forward from each draw of a posterior: whatever the posterior has by name keeps
/// its value, and the rest is drawn from its distribution. Only what other sites or reports need is stored,
/// and the rest is made a slice of rows at a time, so memory does not grow as rows times draws.
class Predictor {
 public:
  struct Source {
    const Draws& draws;
    const model::Model& fitted;       ///< It is an error if one of its parameters is needed and has no draws.
    std::set<std::string> unrelated;  ///< Names whose elements are not those of the same name in the fit.
  };

  /// Takes the elements from `first` on, and says whether to go on.
  using Receiver = std::function<bool(std::size_t first, Columns& columns)>;

  /// Prepares to give these outcomes and expressions. All the arguments must outlive it.
  Predictor(const model::Generative& generative, const Source& source, std::span<const graph::Expr> wanted,
            const Options& options);

  /// Gives the draws of one of the wanted, a slice after another.
  void sweep(graph::Expr wanted, const Receiver& receive) const;

 private:
  using Expr = graph::Expr;
  using Pointers = std::vector<const double*>;  ///< For each element its draws, or null.
  using Maker = std::function<std::vector<double>(predict::Block&, Rng&)>;

  static constexpr std::size_t fewest_in_block = 8;  ///< Draws: a cache line of each column.

  void find_known(const model::Generative& generative, const Source& source);
  void find_inferred(const model::Generative& generative, const Source& source);
  void pin_partly_known();
  void draw_shared(const model::Generative& generative, const Source& source, std::span<const Expr> wanted);
  void set_checkpoints(std::span<const Expr> wanted);
  void store(model::Cuts cuts);
  void substitute(graph::Substitution& substitution);

  /// Keeps the draws of the elements of `inputs`, one input after another.
  void remember(std::span<const Expr> inputs, Columns columns);

  /// The site of `value`, if it has yet to be drawn.
  const model::Site* undrawn(Expr value) const;

  /// The site of one of the wanted, if it is an outcome that has yet to be drawn.
  const model::Site* site_to_draw(Expr wanted) const { return undrawn(formulas_.at(wanted)); }

  /// The expressions that one of the wanted is made from.
  std::vector<Expr> needs_of(Expr wanted) const;

  /// `width` elements in every draw, made a block of draws at a time, each given its values of `inputs`.
  Columns make(std::size_t width, std::span<const model::Excerpt::Input> inputs, const std::string& purpose,
               const Maker& maker, std::size_t fewest = fewest_in_block) const;
  Columns draw_members(const model::Site& site, std::size_t first, std::size_t count) const;
  Columns evaluate(Expr x, std::size_t first, std::size_t count) const;

  /// The operations that the last member of one of the wanted takes, in each draw.
  double cost_of_one(Expr wanted) const;

  const Options& options_;
  std::size_t draws_;
  std::vector<model::Site> sites_;
  std::unordered_map<Expr, std::size_t> site_of_;
  std::unordered_map<Expr, Expr> totals_;
  std::unordered_map<Expr, Pointers> known_;  ///< By input.
  std::list<std::vector<double>> owned_;
  std::unordered_map<Expr, Expr> formulas_;  ///< Each of the wanted, in terms of what is known.
};

}  // namespace bmi::plan
