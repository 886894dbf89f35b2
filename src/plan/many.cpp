#include "bmi/many.hpp"

#include "base/parallel.hpp"
#include "bmi/infer.hpp"
#include "plan/options.hpp"

namespace bmi {

std::vector<FitOrError> infer_many(const Model& model, std::span<const Data> data_sets,
                                   const Options& options, const FitVisitor& visit) {
  plan::validate(options);
  Options each = options;
  each.on_progress = nullptr;
  const Deadline counted = Deadline(options.stop, options.on_progress).in_stage("fitting", data_sets.size());

  // Threads that run out of data sets help with the chains of the last few.
  std::vector<FitOrError> results(data_sets.size());
  parallel_for(data_sets.size(), options.threads, [&](std::size_t i) {
    try {
      counted.throw_if_cancelled();
      Fit fit = infer(model, data_sets[i], each);
      if (visit) visit(i, fit);
      results[i] = std::move(fit);
    } catch (const Error& error) {
      results[i] = error;
    }
    counted.advance();
  });
  return results;
}

}  // namespace bmi
