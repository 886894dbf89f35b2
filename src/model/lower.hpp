#pragma once

#include "data/catalogue.hpp"
#include "model/model.hpp"
#include "syntax/tree.hpp"

namespace bmi::model {

/// Gives a syntax tree its meaning on some data. Throws `Error` at the first fault in either, which includes
/// any requirement of a distribution that fails whatever the parameters are.
Model lower(const syntax::Program& program, const data::Catalogue& catalogue);

}  // namespace bmi::model
