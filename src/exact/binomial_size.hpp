#pragma once

#include "exact/blocks/block.hpp"

namespace bmi::exact {

/// The posterior of a model's discrete unknowns, and the sites that it accounts for.
struct BinomialSizes {
  std::vector<BlockPointer> blocks;
  std::vector<const model::Site*> sites;
};

/// Each discrete unknown must have a Poisson, binomial or negative binomial prior, and be used only as the
/// size of one binomial outcome whose chance is known. Throws `Declined` otherwise.
BinomialSizes binomial_sizes(const model::Model& model, const Unknowns& unknowns);

}  // namespace bmi::exact
