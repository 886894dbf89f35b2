#pragma once

#include <memory>
#include <mutex>
#include <variant>

#include "plan/independent/independent.hpp"
#include "predict/simulator.hpp"

namespace bmi::plan {

/// Draws from a model whose sites are all latent. It drops those in which an argument is outside its domain,
/// since the density is zero there, and so the rest have the distribution that a sampler would find.
class Prior {
 public:
  /// Declines if a site cannot be drawn, or too few draws would be kept. The model must outlive the result.
  static std::variant<std::shared_ptr<Prior>, Declined> prepare(const model::Model& model, std::uint64_t seed,
                                                                const predict::Totals& totals = {});

  Prior(const model::Model& model, predict::Simulator simulator, predict::Totals totals);

  DrawSource source() { return source_of(whole_); }

  /// Fills in the quantities and any draws, and says how many were dropped.
  void report(const Problem& problem, Fit& fit);

  bool has_dropped_any() const { return dropped_ > 0; }

 private:
  /// Some sites of the model, with all that they depend on.
  struct Part {
    model::Model model;
    std::vector<std::size_t> places;  ///< Of its sites among the whole model's.
    predict::Simulator simulator;
  };
  using PartPtr = std::shared_ptr<const Part>;

  /// The sites that `variables` need, and those that can rule a draw out.
  PartPtr part_for(Variables variables) const;
  DrawSource source_of(const PartPtr& part);

  /// Whether enough draws are kept.
  bool passes_trial(std::uint64_t seed);

  /// The first site that has had a draw dropped.
  const model::Site& culprit() const;

  std::vector<double> attempt(const Part& part, Rng& rng, std::size_t wanted);
  void remark_on_dropped(Fit& fit) const;

  const model::Model& model_;
  predict::Totals totals_;
  PartPtr whole_;
  mutable std::mutex counting_;
  std::size_t tried_ = 0;
  std::size_t dropped_ = 0;
  std::size_t first_fault_ = model_.sites.size();  ///< The first site that has ever been NaN.
};

}  // namespace bmi::plan
