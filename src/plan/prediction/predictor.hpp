#pragma once

#include <functional>
#include <list>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "bmi/fit.hpp"
#include "graph/traverse.hpp"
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

  void find_known(const model::Generative& generative, const Source& source);
  void find_inferred(const model::Generative& generative, const Source& source);
  void pin_partly_known();
  void draw_shared(const model::Generative& generative, const Source& source, std::span<const Expr> wanted);

  /// The site of `value`, if it has yet to be drawn.
  const model::Site* undrawn(Expr value) const;
  Expr pinned(Expr x) const { return pinning_(x); }

  /// Fills in `width` elements in every draw, a block of draws at a time, each given its values of `inputs`.
  void make(Columns& columns, std::size_t width, std::span<const model::Excerpt::Input> inputs,
            const std::string& purpose, const Maker& maker) const;
  void draw_members(Columns& columns, const model::Site& site, std::size_t first, std::size_t count) const;
  void evaluate(Columns& columns, Expr x, std::size_t first, std::size_t count) const;

  /// The operations that the last member of one of the wanted takes, in each draw.
  double cost_of_one(Expr wanted) const;

  const Options& options_;
  std::size_t draws_;
  std::vector<model::Site> sites_;
  std::unordered_map<Expr, std::size_t> site_of_;
  std::unordered_map<Expr, Expr> totals_;
  std::unordered_map<Expr, Pointers> known_;  ///< By input.
  std::list<std::vector<double>> owned_;
  mutable graph::Substitution
      pinning_;  ///< Puts the known elements of a site in the place of its drawn ones.
};

}  // namespace bmi::plan
