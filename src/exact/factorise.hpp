#pragma once

#include "exact/blocks/block.hpp"

namespace bmi::exact {

struct Factorisation {
  std::vector<BlockPointer> blocks;
  bool cuts_a_prior = false;  ///< A prior reaches outside the domain of an argument that it feeds.
};

/// Splits the posterior into independent blocks of known families, or throws `Declined` or `Mismatch`.
Factorisation factorise(const model::Model& model, const Unknowns& unknowns);

}  // namespace bmi::exact
