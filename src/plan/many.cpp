#include "bmi/many.hpp"

#include <new>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "bmi/infer.hpp"
#include "plan/options.hpp"

namespace bmi {
namespace {

/// It owes nothing to the other groups, and has few enough digits for any reader of JSON.
std::uint64_t seed_for(std::span<const std::string> labels, std::uint64_t seed) {
  for (const std::string& label : labels) seed = hash_mix(seed, hash_bytes(label));
  return seed >> 16U;
}

/// One data set that is too large must not cost the fits of the others.
Fit infer_one(const Model& model, const Data& data, const Options& options) try {
  return infer(model, data, options);
} catch (const std::bad_alloc&) {
  fail(Location{}, "out of memory", "fit this one alone, ask for fewer draws, or keep fewer variables");
}

std::vector<FitOrError> infer_each(const Model& model, std::span<const Data> data_sets,
                                   const std::function<std::uint64_t(std::size_t)>& seed_of,
                                   const Options& options, const FitVisitor& visit) {
  plan::validate(options);
  Options quiet = options;
  quiet.on_progress = nullptr;
  const Deadline counted = Deadline(options.stop, options.on_progress).in_stage("fitting", data_sets.size());

  // Threads that run out of data sets help with the chains of the last few.
  std::vector<FitOrError> results(data_sets.size());
  parallel_for(data_sets.size(), options.threads, [&](std::size_t i) {
    try {
      counted.throw_if_cancelled();
      Options own = quiet;
      own.seed = seed_of(i);
      Fit fit = infer_one(model, data_sets[i], own);
      if (visit) visit(i, fit);
      results[i] = std::move(fit);
    } catch (const Error& error) {
      results[i] = error;
    }
    counted.advance();
  });
  return results;
}

}  // namespace

std::vector<FitOrError> infer_many(const Model& model, std::span<const Data> data_sets,
                                   const Options& options, const FitVisitor& visit) {
  return infer_each(model, data_sets, [&](std::size_t) { return options.seed; }, options, visit);
}

std::vector<FitOrError> infer_groups(const Model& model, const GroupedData& groups, const Options& options,
                                     const FitVisitor& visit) {
  if (groups.labels.size() != groups.data_sets.size()) fail_usage("each data set needs its labels");
  const auto seed_of = [&](std::size_t group) { return seed_for(groups.labels[group], options.seed); };
  return infer_each(model, groups.data_sets, seed_of, options, visit);
}

}  // namespace bmi
