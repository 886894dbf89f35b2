#include "plan/options.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"

namespace bmi::plan {
namespace {

constexpr int max_chains = 1024;
constexpr int max_threads = 4096;
constexpr int max_draws = 100'000'000;  ///< Over all the chains.
constexpr int max_tree_depth = 20;

void require_between(std::string_view name, int value, int least, int most) {
  if (value >= least && value <= most) return;
  fail_usage(format("{} must be from {} to {}, but is {}", name, least, most, value));
}

void require_share(std::string_view name, double value) {
  if (value > 0 && value < 1) return;
  fail_usage(format("{} must be between 0 and 1, but is {}", name, value),
             value > 1 && value < 100 ? format("for {}%, write {:g}", value, value / 100) : "");
}

bool contains(std::span<const std::string> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

void require_known(std::string_view option, std::span<const std::string> names, std::string_view kind,
                   std::span<const std::string> known) {
  for (const std::string& name : names) {
    if (contains(known, name)) continue;
    const std::string guess = did_you_mean(name, known);
    fail_usage(format("{} names '{}', which is not {}", option, name, kind),
               guess.empty() && !known.empty() ? "choose from " + join(known) : guess);
  }
}

}  // namespace

void validate(const Options& options) {
  require_between("chains", options.chains, 1, max_chains);
  if (options.draws) require_between("draws", *options.draws, 1, max_draws / options.chains);
  if (options.warmup) require_between("warmup", *options.warmup, 0, max_draws / options.chains);
  require_between("threads", options.threads, 0, max_threads);
  require_between("max_depth", options.nuts.max_depth, 1, max_tree_depth);
  require_share("interval", options.interval);
  require_share("target_accept", options.nuts.target_accept);
  if (!(options.max_seconds > 0)) {
    fail_usage(format("max_seconds must be positive, but is {}", options.max_seconds));
  }
  if (options.method != Method::automatic && !allows(options, options.method)) {
    fail_usage("bridge sampling and tempering need Markov chains, and this method runs none",
               "leave out the method or the evidence method");
  }
  std::vector<std::string> rewrites(std::begin(rewrite::all), std::end(rewrite::all));
  rewrites.emplace_back("all");
  require_known("no_rewrite", options.no_rewrite, "a rewrite", rewrites);
}

Deadline deadline_of(const Options& options) {
  if (options.draws) return Deadline(options.stop, options.on_progress);
  return Deadline::after(options.max_seconds, options.stop, options.on_progress);
}

bool allows(const Options& options, Method method) {
  const bool runs_chains = method == Method::nuts || method == Method::mh;
  return (options.method == Method::automatic || options.method == method) &&
         (runs_chains || options.evidence_method == EvidenceMethod::automatic);
}

bool allows(const Options& options, std::string_view rewrite) {
  return !contains(options.no_rewrite, rewrite) && !contains(options.no_rewrite, "all");
}

bool leaves_method_free(const Options& options) {
  const NutsOptions defaults;
  return options.method == Method::automatic && options.nuts.target_accept == defaults.target_accept &&
         options.nuts.max_depth == defaults.max_depth;
}

bool allows_quadrature(const Options& options) {
  return allows(options, Method::quadrature) &&
         (options.method == Method::quadrature ||
          (leaves_method_free(options) && !options.warmup && !options.init));
}

std::vector<const model::Variable*> kept_variables(const model::Model& model, const Options& options) {
  std::vector<std::string> names;
  std::vector<const model::Variable*> kept;
  for (const model::Variable& variable : model.variables) {
    names.push_back(variable.name);
    if (options.keep.empty() || contains(options.keep, variable.name)) kept.push_back(&variable);
  }
  require_known("keep", options.keep, "a parameter or report of the model", names);
  return kept;
}

}  // namespace bmi::plan
