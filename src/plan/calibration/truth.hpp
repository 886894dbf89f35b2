#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "plan/prior/synthesiser.hpp"

namespace bmi::plan {

/// The one test quantity that is no variable. Ranks of the parameters alone would pass a method that ignores
/// the data and returns the prior.
inline constexpr std::string_view log_likelihood_name = "log likelihood";

/// The true value of each element of each variable of `fitted`, and of its log likelihood, by name. `fitted`
/// is the model on the data of `synthetic`, with their gaps.
std::unordered_map<std::string, double> true_values(const Synthesiser& synthesiser,
                                                    const Synthetic& synthetic, const model::Model& fitted);

/// The log likelihood in some of the draws; NaN if they lack a parameter that it needs.
std::vector<double> log_likelihoods(const model::Model& fitted, const Draws& draws,
                                    std::span<const std::size_t> chosen);

/// A statement whose density, when the model is given the simulated data, is not the one that they were drawn
/// from; nowhere if there is none. `complete` is the model on those data, with no gaps.
Span find_disagreement(const Synthesiser& synthesiser, const Synthetic& synthetic,
                       const model::Model& complete);

}  // namespace bmi::plan
