#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "sample/chain.hpp"
#include "sample/sampler.hpp"

namespace bmi::sample {

/// A sampler made of chains of any one kernel.
class Ensemble final : public Sampler {
 public:
  using MakeChain = std::function<std::unique_ptr<Chain>(const math::LogDensity&, const Point&, const Rng&)>;

  /// A chain for each start, of the continuous coordinates, on a random stream named after the `kernel`.
  /// `pace` multiplies the lengths of the rounds of warm-up, for a kernel that learns less from each draw.
  Ensemble(const math::LogDensity& density, std::span<const Point> starts, const Settings& settings,
           std::string_view kernel, const MakeChain& make_chain, std::size_t pace);

  WarmUpReport warm_up(const WarmUp& request) override;
  std::vector<Trace> draw(std::size_t count, const Deadline& deadline) override;
  std::vector<Point> positions() const override;
  std::size_t evaluations() const override;
  Chain& chain(std::size_t which) override { return *chains_[which]; }
  void move_by(Move move) override { move_ = std::move(move); }

  std::size_t size() const { return chains_.size(); }
  Chain& operator[](std::size_t chain) { return *chains_[chain]; }
  std::size_t dimension() const { return dimension_; }  ///< Of the continuous coordinates.
  std::size_t pace() const { return pace_; }

  double step_cost() const { return step_cost_; }

  /// Runs `task` on each chain, side by side if `draws` draws are work enough to repay starting threads.
  void for_each_chain(std::size_t draws, const std::function<void(std::size_t)>& task);

 private:
  std::vector<std::unique_ptr<Chain>> chains_;
  std::size_t dimension_;
  double step_cost_;
  int threads_;
  std::size_t pace_;
  Move move_;
  bool prepared_ = false;
};

/// Arithmetic operations in one evaluation of the density and a sampler's work around it.
double cost_of_step(const math::LogDensity& density);

}  // namespace bmi::sample
