#pragma once

#include "conjugate/collapse.hpp"
#include "discrete/collapse.hpp"
#include "gaussian/collapse.hpp"
#include "gaussian/compress.hpp"
#include "plan/backend.hpp"
#include "target/merge.hpp"

namespace bmi::plan {

/// The smallest model that the allowed rewrites make of a problem's, and what they removed from it.
class Reduction {
 public:
  explicit Reduction(const Problem& problem);
  Reduction(const Reduction&) = delete;
  Reduction& operator=(const Reduction&) = delete;

  /// The density of the parameters that are left to sample.
  const model::Model& model() const { return *model_; }

  // Each is null or empty if its rewrite removed nothing. Given the parameters that are left, they are
  // independent.
  const discrete::Sum* summed() const { return summed_ ? &summed_->sum : nullptr; }
  std::span<const conjugate::Layer> layers() const {
    return conjugated_ ? conjugated_->layers : std::span<const conjugate::Layer>();
  }
  const gaussian::Conditional* integrated() const {
    return integrated_ ? &integrated_->conditional : nullptr;
  }

  /// Those that applied, in order.
  std::vector<Rewrite> rewrites() const;

  /// Adds a sentence for each rewrite that applied.
  void add_notes(std::vector<std::string>& notes) const;

 private:
  const model::Model* model_;
  std::optional<discrete::Collapse> summed_;
  std::optional<conjugate::Collapse> conjugated_;
  std::optional<model::Shortened> compressed_;
  std::optional<gaussian::Collapse> integrated_;
  std::optional<model::Shortened> merged_;
};

/// The reduction of a problem, which is made once for all the back ends that ask.
std::shared_ptr<const Reduction> reduction_of(const Problem& problem);

}  // namespace bmi::plan
