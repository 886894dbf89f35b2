#pragma once

#include <string_view>
#include <vector>

#include "base/deadline.hpp"
#include "bmi/options.hpp"
#include "model/model.hpp"

namespace bmi::plan {

/// How many draws each chain makes before the first check, unless the options say.
inline constexpr std::size_t default_draws = 1000;

/// The rewrites that `Options::no_rewrite` can switch off.
namespace rewrite {
inline constexpr std::string_view centring = "centring";
inline constexpr std::string_view compressing = "compressing";
inline constexpr std::string_view conjugating = "conjugating";
inline constexpr std::string_view integrating = "integrating";
inline constexpr std::string_view merging = "merging";
inline constexpr std::string_view stacking = "stacking";
inline constexpr std::string_view summing = "summing";
inline constexpr std::string_view all[] = {centring, compressing, conjugating, integrating,
                                           merging,  stacking,    summing};
}  // namespace rewrite

/// Throws a usage error that names the first bad option.
void validate(const Options& options);

/// Carries the options' time limit, which a fixed number of draws lifts, their stop request and their
/// listener.
Deadline deadline_of(const Options& options);

inline bool wants_evidence(const Options& options) {
  return options.evidence || options.evidence_method != EvidenceMethod::automatic;
}

/// Whether the options let a method run.
bool allows(const Options& options, Method method);

bool allows(const Options& options, std::string_view rewrite);

/// Whether the method is left to bmi, and no setting of NUTS is changed. Whoever tunes NUTS expects it to
/// run.
bool leaves_method_free(const Options& options);

/// Whether quadrature is asked for, or else nothing is that only Markov chains have.
bool allows_quadrature(const Options& options);

/// The variables that `Options::keep` names, in the model's order. Throws a usage error at any other name.
std::vector<const model::Variable*> kept_variables(const model::Model& model, const Options& options);

}  // namespace bmi::plan
