#pragma once

#include "gaussian/normal_site.hpp"
#include "graph/affine.hpp"

namespace bmi::gaussian {

/// Parameters that are jointly normal given all the others.
struct Block {
  /// A normal site that involves them: one of their priors, or a likelihood.
  struct Term {
    const Site* site;
    NormalSite normal;
    graph::Affine residual;  ///< The outcome less the mean, in the block's elements.
  };

  std::vector<const Site*> parameters;  ///< In the model's order.
  std::vector<Term> terms;

  std::vector<Expr> inputs() const;
  std::size_t size() const;
};

/// The blocks worth trying, of which none has more than `max_entries` in a term. The first is as large as a
/// greedy search can make it; any second is the largest array in that, with what depends on it.
std::vector<Block> find_blocks(const model::Model& model, std::size_t max_entries);

/// Throws, at a flat prior, if the block has a direction that nothing pins down. False if that cannot be
/// settled.
bool is_pinned_down(const Block& block);

}  // namespace bmi::gaussian
