#include "plan/compare/pointwise.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "base/parallel.hpp"
#include "base/spare_threads.hpp"
#include "graph/build.hpp"
#include "model/checkpoints.hpp"
#include "model/excerpt.hpp"
#include "plan/draws/slices.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

/// One thread makes the programs, since that adds to the graph, and so many are made before any is run.
constexpr std::size_t blocks_at_once = 32;

/// A small block stays in the cache. But the program of each recomputes any summary of the data, and any
/// factorisation that conditional terms share.
std::size_t usual_block_length(std::size_t units, bool is_conditional) {
  return std::clamp<std::size_t>(units / 256, is_conditional ? 1024 : 64, 1024);
}

graph::Expr log_likelihood_of(const Terms& terms, std::span<const Positions> units) {
  std::vector<std::pair<std::int32_t, std::int32_t>> owners;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    for (const std::int32_t term : units[unit]) owners.emplace_back(term, graph::position(unit));
  }
  std::ranges::sort(owners);
  const graph::Expr each =
      terms.log_density(graph::tabulate(owners.size(), [&](std::size_t i) { return owners[i].first; }));
  return scatter_add(each, graph::tabulate(owners.size(), [&](std::size_t i) { return owners[i].second; }),
                     {units.size()});
}

/// For each input, the draws of each of its elements; null where there are none.
using Known = std::unordered_map<graph::Expr, std::vector<const double*>>;

/// A vector, as a program of the few elements of the inputs that it needs.
class Block {
 public:
  Block(const model::Excerpt& excerpt, const Known& known, std::size_t draws)
      : program_(inputs_of(excerpt), excerpt.outputs), draws_(draws) {
    for (const auto& [value, source, elements] : excerpt.inputs) {
      for (const std::int32_t element : elements) columns_.push_back(known.at(source)[element]);
    }
  }

  double cost() const { return program_.cost() + static_cast<double>(columns_.size()); }

  /// All the draws of one element, and then those of the next.
  std::vector<double> at_each_draw(double for_nan) const {
    constexpr std::size_t tile = 8;  // A cache line of each unit's draws.
    exec::Machine machine(program_);
    const std::size_t units = machine.output(0).size();
    std::vector<double> values(units * draws_);
    std::vector<double> rows(tile * units);
    target::Point unknowns(columns_.size());
    for (std::size_t first = 0; first < draws_; first += tile) {
      const std::size_t height = std::min(tile, draws_ - first);
      for (std::size_t row = 0; row < height; ++row) {
        std::ranges::transform(columns_, unknowns.begin(), [&](const double* column) {
          return column ? column[first + row] : undefined;
        });
        target::load(machine, unknowns);
        machine.run();
        std::ranges::copy(machine.output(0), &rows[row * units]);
      }
      for (std::size_t unit = 0; unit < units; ++unit) {
        for (std::size_t row = 0; row < height; ++row) {
          const double value = rows[row * units + unit];
          values[unit * draws_ + first + row] = std::isnan(value) ? for_nan : value;
        }
      }
    }
    return values;
  }

 private:
  static std::vector<graph::Expr> inputs_of(const model::Excerpt& excerpt) {
    std::vector<graph::Expr> inputs;
    for (const model::Excerpt::Input& input : excerpt.inputs) inputs.push_back(input.value);
    return inputs;
  }

  exec::Program program_;
  std::size_t draws_;
  std::vector<const double*> columns_;
};

/// The values of the checkpoints, which `known` then points into.
std::vector<double> store(std::span<const model::Checkpoint> checkpoints, std::size_t draws, Known& known) {
  if (checkpoints.empty()) return {};
  std::vector<graph::Expr> values;
  for (const model::Checkpoint& checkpoint : checkpoints) values.push_back(checkpoint.value);
  std::vector<double> stored =
      Block(model::excerpt_of({graph::concat(values)}), known, draws).at_each_draw(undefined);
  const double* next = stored.data();
  for (const model::Checkpoint& checkpoint : checkpoints) {
    for (std::size_t i = 0; i < checkpoint.input->size; ++i, next += draws)
      known[checkpoint.input].push_back(next);
  }
  return stored;
}

}  // namespace

void stream_log_likelihood(const model::Model& model, const Terms& terms, std::span<const Positions> units,
                           const PosteriorDraws& draws, int threads, const Deadline& deadline,
                           const VisitUnits& visit) {
  if (units.empty()) return;
  Known known;
  std::size_t elements = 0;
  for (const graph::Expr unknown : model.unknowns()) {
    std::vector<const double*>& own = known[unknown];
    while (own.size() < unknown->size) own.push_back(draws.column(elements++));
  }
  std::size_t length = usual_block_length(units.size(), terms.is_conditional);
  std::vector<graph::Expr> densities;
  for (const model::Site& site : model.sites) {
    if (site.role == model::Site::Role::observed) densities.push_back(site.log_density);
  }
  // A conditional term needs the whole of a recurrence, wherever it starts.
  const bool is_worth_cutting = length < units.size() && !terms.is_conditional;
  model::Cuts cuts = is_worth_cutting ? model::cut_recurrences(densities, room_for_checkpoints(draws.size()))
                                      : model::Cuts();
  const std::vector<double> stored = store(cuts.checkpoints, draws.size(), known);
  const auto block_of = [&](std::size_t first, std::size_t count) {
    const graph::Expr whole = log_likelihood_of(terms, units.subspan(first, count));
    return Block(model::excerpt_of({cuts.shortened(whole)}), known, draws.size());
  };

  if (length < units.size())
    length = slice_length(length, block_of(units.size() - 1, 1).cost(), draws.size(), thread_count(threads));
  for (std::size_t start = 0; start < units.size(); start += length * blocks_at_once) {
    std::vector<Block> blocks;
    for (std::size_t first = start; first < units.size() && blocks.size() < blocks_at_once; first += length)
      blocks.push_back(block_of(first, std::min(length, units.size() - first)));
    parallel_for(blocks.size(), threads, [&](std::size_t block) {
      deadline.throw_if_cancelled();
      const std::vector<double> values = blocks[block].at_each_draw(-graph::infinity);
      visit(start + block * length, values);
      deadline.advance(values.size() / draws.size());
    });
  }
}

}  // namespace bmi::plan
