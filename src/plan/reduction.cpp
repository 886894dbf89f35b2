#include "plan/reduction.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "discrete/finite.hpp"
#include "plan/options.hpp"
#include "sample/quadrature/integrate.hpp"
#include "target/flat.hpp"

namespace bmi::plan {

Reduction::Reduction(const Problem& problem) : model_(&problem.model) {
  if (allows(problem.options, rewrite::summing)) summed_ = discrete::collapse(*model_);
  // To sum out everything would leave no chain to run.
  if (summed_ && target::total_size(summed_->model.unknowns()) == 0) summed_.reset();
  if (summed_) model_ = &summed_->model;

  const bool may_integrate =
      allows_quadrature(problem.options) && std::ranges::none_of(model_->sites, discrete::is_discrete);
  const std::size_t quadrature_limit = may_integrate ? sample::quadrature::most_dimensions : 0;
  if (allows(problem.options, rewrite::conjugating))
    conjugated_ = conjugate::collapse(*model_, quadrature_limit);
  if (conjugated_) model_ = &conjugated_->model;

  if (allows(problem.options, rewrite::compressing)) compressed_ = gaussian::compress(*model_);
  if (compressed_) model_ = &compressed_->model;

  if (allows(problem.options, rewrite::integrating))
    integrated_ = gaussian::collapse(*model_, quadrature_limit);
  if (integrated_) model_ = &integrated_->model;

  // Last, since the others read a likelihood's distribution, which does not show the weights.
  if (allows(problem.options, rewrite::merging)) merged_ = target::merge_equal_rows(*model_);
  if (merged_) model_ = &merged_->model;
}

std::vector<Rewrite> Reduction::rewrites() const {
  std::vector<Rewrite> all;
  if (summed_) {
    all.push_back({rewrite::summing, summed_->names, "sums over every value of " + join(summed_->names)});
  }
  if (conjugated_) {
    all.push_back({rewrite::conjugating, conjugated_->names, "integrates out " + join(conjugated_->names)});
  }
  if (compressed_) {
    all.push_back({rewrite::compressing, compressed_->names,
                   format("replaces the {} rows of {} by {} that say the same", compressed_->rows_before,
                          join(compressed_->names), compressed_->rows_after)});
  }
  if (integrated_) {
    all.push_back({rewrite::integrating, integrated_->names, "integrates out " + join(integrated_->names)});
  }
  if (merged_) {
    all.push_back({rewrite::merging, merged_->names,
                   format("counts each of the {} distinct rows among the {} of {} once, with a weight",
                          merged_->rows_after, merged_->rows_before, join(merged_->names))});
  }
  return all;
}

void Reduction::add_notes(std::vector<std::string>& notes) const {
  if (summed_) {
    notes.push_back(
        format("The rewrite 'summing' summed over every value of {}, and drew values afresh for each draw.",
               join(summed_->names)));
  }
  const auto note_integrated = [&](std::string_view name, const std::vector<std::string>& names) {
    notes.push_back(format("The rewrite '{}' integrated out {}, and drew values afresh for each draw.", name,
                           join(names)));
  };
  if (conjugated_) note_integrated(rewrite::conjugating, conjugated_->names);
  if (compressed_) {
    notes.push_back(format("The rewrite 'compressing' replaced the {} rows of {} by {} that say the same.",
                           compressed_->rows_before, join(compressed_->names), compressed_->rows_after));
  }
  if (integrated_) note_integrated(rewrite::integrating, integrated_->names);
  if (merged_) {
    notes.push_back(format("The rewrite 'merging' found {} distinct rows among the {} of {}.",
                           merged_->rows_after, merged_->rows_before, join(merged_->names)));
  }
}

std::shared_ptr<const Reduction> reduction_of(const Problem& problem) {
  if (!problem.reduction) problem.reduction = std::make_shared<const Reduction>(problem);
  return problem.reduction;
}

}  // namespace bmi::plan
