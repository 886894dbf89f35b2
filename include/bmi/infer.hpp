#pragma once

#include "bmi/data.hpp"
#include "bmi/error.hpp"
#include "bmi/fit.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"

namespace bmi {

/// The posterior of `model` given `data`. Throws `Error` if either is wrong; check `Fit::trusted` otherwise.
/// Data that are moved in are released once the model has read them, which frees the text of their files.
Fit infer(const Model& model, Data data, const Options& options = {});

/// The joint log density, with all its constants, and its gradient on the parameters' own scale. `point`
/// gives every parameter, with labelled arrays in the order of their levels.
Evaluation evaluate(const Model& model, const Data& data, const Data& point);

}  // namespace bmi
