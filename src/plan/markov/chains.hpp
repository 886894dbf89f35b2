#pragma once

#include <memory>
#include <vector>

#include "plan/backend.hpp"
#include "plan/draws/draw_table.hpp"
#include "plan/draws/readout.hpp"
#include "target/target.hpp"

namespace bmi::plan {

/// Claims the memory that samplers work in. It throws now, and not after warm-up, if the first draws would
/// not fit beside that.
MemoryClaim claim_for_chains(const Problem& problem, std::size_t dimension);

/// The draws of one warmed-up sampler, as the model's variables.
class Chains {
 public:
  Chains(const Problem& problem, const target::Target& target, const Readout& readout, Method method,
         std::unique_ptr<sample::Sampler> sampler);

  /// Draws until each chain has `per_chain` draws, or the deadline has passed and each has a few. If the user
  /// stops it, it keeps what it has drawn and throws `Stopped`.
  void extend_to(std::size_t per_chain);

  std::size_t length() const { return table_.draws().per_chain; }
  std::size_t divergences() const { return divergences_; }
  std::size_t walls_met() const { return walls_met_; }
  std::size_t renewals() const { return renewals_; }
  sample::Sampler& sampler() { return *sampler_; }
  DrawTable& table() { return table_; }

  /// Gives up the sampler, after which these chains can draw no more.
  std::unique_ptr<sample::Sampler> release_sampler() { return std::move(sampler_); }

  /// Drops the columns of NUTS that independence proposals do not have.
  static void keep_independence_columns(Draws& draws);

  /// The summary of lp__, which watches the variables that are not kept.
  Quantity log_density() const;

  std::vector<sample::Point> positions() const { return sampler_->positions(); }

  /// The longest batch of draws so far, by chain, and a few points from it.
  std::span<const sample::Trace> recent() const { return recent_; }
  std::vector<sample::Point> typical() const;

 private:
  void record(std::span<const sample::Trace> traces, std::size_t first);

  const Problem& problem_;
  const target::Target& target_;
  const Readout& readout_;
  std::size_t sampler_columns_;
  std::unique_ptr<sample::Sampler> sampler_;
  DrawTable table_;
  std::size_t divergences_ = 0;
  std::size_t walls_met_ = 0;
  std::size_t renewals_ = 0;
  std::vector<sample::Trace> recent_;
};

}  // namespace bmi::plan
