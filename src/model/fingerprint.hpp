#pragma once

#include "data/catalogue.hpp"
#include "syntax/tree.hpp"

namespace bmi::model {

/// A whole number of 15 digits, which is as many as R writes, that stands for the priors, the likelihood and
/// the values of the data that they use. It is the same in every release and on every machine.
double fingerprint(const syntax::Program& program, const data::Catalogue& catalogue);

}  // namespace bmi::model
