#pragma once

#include <string>

#include "bmi/data.hpp"
#include "bmi/error.hpp"
#include "bmi/fit.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"

// Keeping the draws of a fit, so that a prediction or a new report needs no second one.

namespace bmi {

/// A whole number of 15 digits that stands for the priors, the likelihood and the data that they use, and not
/// for reports, comments, spacing or the files' formats. It is the same in every release and on every
/// machine.
double fingerprint(const Model& model, const Data& data);

/// Signs draws from a prior or a prediction, so that they cannot pass for those of a fit.
inline constexpr double not_a_fit = 0;

/// Adds to the draws of a fit the constant columns that let them stand for it: `fingerprint__`, and
/// `approximation__` and `untrusted__` where they apply.
void sign_draws(Fit& fit, double fingerprint);

/// Draws that were written to a file.
struct StoredDraws {
  std::string name;  ///< What messages call them.
  Draws draws;
};

/// Reads what `write_csv` wrote, also after a round trip through R or pandas. Throws if it is cut short.
StoredDraws read_draws(std::string bytes, std::string name, int threads = 0);

/// What `infer` gives, from stored draws: the parameters as they are, and the model's reports evaluated
/// afresh. Throws if they were signed for another model or other data, or lack a parameter that is needed.
/// Of `options` it reads the seed, the threads, the interval, `keep` and the request to stop.
Fit summarise(const Model& model, const Data& data, StoredDraws stored, const Options& options = {});

}  // namespace bmi
