#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/allowance.hpp"
#include "bmi/fit.hpp"
#include "exec/program.hpp"
#include "model/model.hpp"
#include "stats/summary.hpp"

namespace bmi::plan {

using Variables = std::span<const model::Variable* const>;

stats::Values kind_of(const graph::Range& range);

std::vector<graph::Expr> values_of(Variables variables);

/// Fills in what identifies `quantity` as one element of `variable`.
void name_quantity(Quantity& quantity, const model::Variable& variable, std::size_t element);

/// One for each element of each variable, with no figures yet.
std::vector<Quantity> named_quantities(Variables variables);

/// The bytes that `draws` draws take in a table of so many columns, with the room to summarise them.
double bytes_for_draws(std::size_t columns, std::size_t draws);

/// The draws of some variables, a column for each element, and then any columns of the sampler's own.
class DrawTable {
 public:
  DrawTable(Variables variables, std::size_t chains, std::span<const std::string> sampler_columns = {});

  const Draws& draws() const { return draws_; }
  Draws release() { return std::move(draws_); }

  /// Lengthens or shortens every chain, keeping its first draws.
  void resize(std::size_t per_chain);

  /// The longest that the chains can be made under the cap on memory.
  double longest_affordable() const;

  /// Sets `count` draws of a chain from `first` on. `machine` computes the variables from `input(i)`, where i
  /// counts from 0. Different chains may be recorded on different threads.
  void record(std::size_t chain, std::size_t first, std::size_t count, exec::Machine& machine,
              const std::function<std::span<const double>(std::size_t)>& input);

  std::span<double> sampler_column(std::size_t which, std::size_t chain);

  /// One for each element of each variable.
  std::vector<Quantity> summarise(const Options& options, bool independent) const;

  /// A sentence for each variable that is NaN in some draws.
  std::vector<std::string> undefined_warnings() const;

 private:
  Variables variables_;
  std::size_t elements_ = 0;
  Draws draws_;
  MemoryClaim claim_;
};

}  // namespace bmi::plan
