#pragma once

#include "base/rng.hpp"
#include "discrete/buckets.hpp"
#include "discrete/finite.hpp"
#include "discrete/scopes.hpp"
#include "exec/eliminator.hpp"

namespace bmi::discrete {

/// Each element of an array, at each combination of the states of its own scope.
struct Tabulated {
  Expr values;
  Positions scopes;   ///< By element.
  Positions kind_of;  ///< By element. Those of one kind share their entries.
  Positions starts;   ///< By kind: its first entry; and then the number of entries.
  Positions at;       ///< By entry: where it is in `values`.

  std::span<const std::int32_t> entries(std::size_t element) const {
    const std::int32_t kind = kind_of[element];
    return std::span(at).subspan(starts[kind], starts[kind + 1] - starts[kind]);
  }
};

/// A density, ready to be summed over some variables. Its expressions are free of them.
struct Sum {
  Finite variables;
  std::shared_ptr<const graph::Elimination> plan;
  Expr log_tables;
  Expr rest;  ///< The terms of the log density that are in no table, added up.
};

/// A density as a product of tables over a few variables each. Equal tables are stored once, so a chain with
/// one transition matrix has one table for it.
class FactorGraph {
 public:
  /// `budget` limits both the operations that fill the tables and those that sum them.
  FactorGraph(graph::Graph& graph, Finite variables, double budget);

  /// Multiplies in the density of a site. False if that is over the budget, which spoils the object.
  bool add(const model::Site& site);

  std::optional<Tabulated> tabulate(Expr x);

  /// After its own tables come one of zeros for each scope in `probes`, whose marginals are then the joint
  /// distribution of that scope. Nothing, if the sum is over the budget.
  std::optional<Sum> sum(std::span<const std::int32_t> probes = {}) const;

 private:
  bool add_term(Expr term);
  double combinations(std::int32_t scope) const;

  graph::Graph& graph_;
  Finite variables_;
  double budget_;
  Scopes scopes_;
  std::vector<Factor> factors_;
  Positions table_starts_{0};
  std::vector<Expr> log_tables_;
  Expr rest_;
  double operations_ = 0;
};

/// The posterior of a sum's variables, given the values of its tables.
class Weights {
 public:
  explicit Weights(const Sum& sum);
  Weights(const Weights&) = delete;
  Weights& operator=(const Weights&) = delete;

  /// Gives the log of the sum, less its `rest`. The functions below need that to be finite.
  double weigh(std::span<const double> log_tables);

  /// The probability of each entry of the tables.
  std::vector<double> marginals();

  /// An exact draw of the values of all the variables. It is safe on several threads.
  void draw(Rng& rng, std::span<double> values) const;

 private:
  const Sum& sum_;
  std::vector<double> scratch_;
  exec::Eliminator eliminator_;
};

}  // namespace bmi::discrete
