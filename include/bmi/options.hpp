#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "bmi/data.hpp"

namespace bmi {

enum class Method {
  automatic,   ///< A closed form where there is one, and otherwise the sampler that suits the posterior.
  exact,       ///< A closed form or, with no data, forward simulation; else an error that says why.
  nuts,        ///< The no-U-turn sampler.
  mh,          ///< Adaptive random-walk Metropolis-Hastings.
  laplace,     ///< A normal approximation about the posterior's mode, on an unconstrained scale.
  map,         ///< The maximum of the posterior density, on the parameters' own scale.
  mle,         ///< The maximum of the likelihood, within the range of each prior.
  quadrature,  ///< Numerical integration over one or two dimensions, and independent draws.
};

/// How the evidence is estimated when Markov chains run.
enum class EvidenceMethod {
  automatic,  ///< Bridge sampling, unless the chains may have missed a mode or it fails its checks.
  bridge,     ///< Bridge sampling, between the posterior and normals fitted to its modes.
  tempering,  ///< Stepping stones, up a ladder of tempered densities.
};

/// As `--method` and `--evidence-method` spell them. An unknown name throws a usage `Error` that lists the
/// rest.
std::string_view to_string(Method method);
Method method_named(std::string_view name);
EvidenceMethod evidence_method_named(std::string_view name);

struct NutsOptions {
  double target_accept = 0.8;
  int max_depth = 10;
};

/// How far some long work has come.
struct Progress {
  std::string_view stage;  ///< "warming up", "sampling"; valid during the call.
  std::size_t done = 0;
  std::size_t total = 0;  ///< 0 when it is not known.
};

/// How to fit. The defaults suit every model; `infer` reports a bad value by name.
struct Options {
  std::uint64_t seed = 1;
  Method method = Method::automatic;
  int chains = 4;
  std::optional<int> draws;             ///< Per chain. Unset: 1000, then more until the diagnostics pass.
  std::optional<int> warmup;            ///< Per chain. Unset: as long as adaptation needs.
  int threads = 0;                      ///< 0 is every core. Results do not depend on it.
  std::size_t max_memory = 0;           ///< In bytes; 0 is no cap. Work that needs more is refused.
  double max_seconds = 300;             ///< When to stop drawing more.
  double interval = 0.95;               ///< The mass between each quantity's `lower` and `upper`.
  bool hdi = false;                     ///< The shortest such interval, in place of equal tails.
  bool evidence = false;                ///< Throw if there is no log evidence to give.
  bool draw_exact = false;              ///< Fill `Fit::draws` where no Markov chain runs, too.
  std::vector<std::string> keep;        ///< Store and summarise these variables only; empty is all.
  std::vector<std::string> no_rewrite;  ///< Rewrites to switch off, by name, or "all".
  std::optional<Data> init;             ///< Starting values, by parameter.
  NutsOptions nuts;

  /// Any but `automatic` asks for the evidence, and for Markov chains even where there is a closed form.
  EvidenceMethod evidence_method = EvidenceMethod::automatic;

  /// A request to stop ends the work early, with what there is, marked untrusted.
  std::stop_token stop;

  /// Called now and then. Calls never overlap, but may come from any thread.
  std::function<void(const Progress&)> on_progress;
};

}  // namespace bmi
