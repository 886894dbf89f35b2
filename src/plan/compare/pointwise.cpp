#include "plan/compare/pointwise.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "graph/build.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

/// One thread makes the programs, since that adds to the graph, and so many are made before any is run.
constexpr std::size_t blocks_at_once = 32;

/// A small block stays in the cache. But each repeats some work: it reads every unknown of each draw, and its
/// program recomputes any summary of the data, and any factorisation that conditional terms share.
std::size_t block_length(std::size_t units, std::size_t unknowns, bool is_conditional) {
  const std::size_t least = is_conditional ? 1024 : 64;
  return std::max(std::clamp<std::size_t>(units / 256, least, 1024), unknowns / 4);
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

std::vector<double> at_each_draw(const exec::Program& program, const PosteriorDraws& draws) {
  exec::Machine machine(program);
  const std::size_t units = machine.output(0).size();
  std::vector<double> values(units * draws.size());
  target::Point unknowns(draws.width());
  for (std::size_t draw = 0; draw < draws.size(); ++draw) {
    draws.read(draw, unknowns);
    target::load(machine, unknowns);
    machine.run();
    const std::span<const double> output = machine.output(0);
    for (std::size_t unit = 0; unit < units; ++unit)
      values[unit * draws.size() + draw] = std::isnan(output[unit]) ? -graph::infinity : output[unit];
  }
  return values;
}

}  // namespace

void stream_log_likelihood(const model::Model& model, const Terms& terms, std::span<const Positions> units,
                           const PosteriorDraws& draws, int threads, const Deadline& deadline,
                           const VisitUnits& visit) {
  const std::size_t length = block_length(units.size(), draws.width(), terms.is_conditional);
  for (std::size_t start = 0; start < units.size(); start += length * blocks_at_once) {
    std::vector<exec::Program> programs;
    for (std::size_t first = start; first < units.size() && programs.size() < blocks_at_once;
         first += length) {
      const graph::Expr block =
          log_likelihood_of(terms, units.subspan(first, std::min(length, units.size() - first)));
      programs.emplace_back(model.unknowns(), std::span(&block, 1));
    }
    parallel_for(programs.size(), threads, [&](std::size_t block) {
      deadline.throw_if_cancelled();
      const std::vector<double> values = at_each_draw(programs[block], draws);
      visit(start + block * length, values);
      deadline.advance(values.size() / draws.size());
    });
  }
}

}  // namespace bmi::plan
