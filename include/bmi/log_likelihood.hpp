#pragma once

#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/fit.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"

namespace bmi {

/// The log likelihood of each unit of the data at each draw, given all the other units.
struct LogLikelihood {
  /// It is named after the first value that it holds.
  struct Unit {
    std::string name;                ///< "y[3]"
    std::string variable;            ///< "y"
    std::vector<std::string> index;  ///< {"3"}
    std::vector<double> values;      ///< In the order of the draws.
  };
  std::vector<Unit> units;
  std::string unit;  ///< What one is: "one value of y".
  std::vector<std::string> notes;
};

/// The terms that `compare` cross-validates, for other tools. `draws` must hold every parameter, so set
/// `Options::draw_exact` for the fit. Throws `Error`, with the reason, if the likelihood has no such terms.
LogLikelihood log_likelihood(const Model& model, const Data& data, const Draws& draws,
                             const Options& options = {});

}  // namespace bmi
