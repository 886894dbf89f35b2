#pragma once

#include <span>

#include "base/rng.hpp"
#include "graph/elimination.hpp"

namespace bmi::exec {

struct Kernels;

/// Carries out an elimination in memory that the caller owns. It allocates nothing.
class Eliminator {
 public:
  static std::size_t scratch_size(const graph::Elimination& plan);

  Eliminator(const graph::Elimination& plan, double* scratch);
  Eliminator(const graph::Elimination& plan, double* scratch, const Kernels& kernels);

  /// The log of the sum over all states. The functions below need it to have been run, and to be finite.
  double sum(const double* log_tables);

  /// The posterior probability of each entry of the tables, added over the factors that share one.
  void marginals(double* out);

  /// An exact draw of every variable's state, counted from 0.
  void draw(Rng& rng, std::span<double> states) const;

 private:
  using Bucket = graph::Elimination::Bucket;

  double exponentiate(const double* log_tables);
  double sum_scaled(const double* log_tables);
  double sum_in_logs(const double* log_tables);
  bool is_impossible(const Bucket& bucket, std::int32_t row, const double* log_tables) const;
  std::int32_t cell(const Bucket& bucket, std::int32_t factor, std::int32_t row, std::int32_t state) const;

  template <std::int32_t States>
  double fill(const Bucket& bucket);
  template <std::int32_t States>
  void spread(const Bucket& bucket);

  bool is_link(const Bucket& bucket) const;
  double fill_link(const Bucket& bucket);
  void spread_link(const Bucket& bucket);
  std::span<const Bucket> like_links(std::size_t last) const;
  void spread_to_matrix(std::span<const Bucket> links);

  const graph::Elimination& plan_;
  const Kernels& kernels_;
  double* cells_;          ///< The tables and messages.
  double* weights_;        ///< For each row of each bucket, the weights of its states.
  double* totals_;         ///< By the cell of a message: the sum of that row's weights.
  double* probabilities_;  ///< Of the cells.
  double* by_state_;       ///< For a bucket with too many states to keep in registers.
  bool in_logs_ = false;
};

}  // namespace bmi::exec
