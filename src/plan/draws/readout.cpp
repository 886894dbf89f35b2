#include "plan/draws/readout.hpp"

#include "base/hash.hpp"
#include "exec/rotator.hpp"

namespace bmi::plan {
namespace {

/// Draws some removed parameters, given the coordinates of the others.
using Redraw = std::function<std::span<const double>(std::span<const double> position, Rng& rng)>;

Redraw redraw_summed(const discrete::Sum& sum, exec::Machine log_tables) {
  return [log_tables = std::move(log_tables), weights = std::make_shared<discrete::Weights>(sum),
          values = target::Point(sum.variables.states.size())](std::span<const double> position,
                                                               Rng& rng) mutable {
    target::load(log_tables, position);
    log_tables.run();
    weights->weigh(log_tables.output(0));
    weights->draw(rng, values);
    return std::span<const double>(values);
  };
}

Redraw redraw_layer(const conjugate::Layer& layer, exec::Machine arguments) {
  return [&layer, arguments = std::move(arguments), values = target::Point(layer.input->size)](
             std::span<const double> position, Rng& rng) mutable {
    target::load(arguments, position);
    arguments.run();
    conjugate::draw(layer, arguments.output(0), arguments.output(1), rng, values);
    return std::span<const double>(values);
  };
}

Redraw redraw_integrated(const graph::Rotations& plan, exec::Machine rotated) {
  return [&plan, rotated = std::move(rotated), noise = target::Point(plan.unknowns()),
          values = target::Point(plan.unknowns())](std::span<const double> position, Rng& rng) mutable {
    target::load(rotated, position);
    rotated.run();
    for (double& z : noise) z = rng.normal();
    exec::draw_gaussian(plan, rotated.output(0).data(), noise, values);
    return std::span<const double>(values);
  };
}

}  // namespace

Readout::Readout(const Problem& problem, target::Target& target, const Reduction& reduction)
    : target_(target), seed_(problem.options.seed) {
  const std::vector<graph::Expr> kept = values_of(problem.kept);
  std::vector<graph::Expr> redrawn;
  const auto are_needed = [&](std::span<const graph::Expr> inputs) {
    if (graph::dependents(kept, inputs).empty()) return false;
    redrawn.insert(redrawn.end(), inputs.begin(), inputs.end());
    return true;
  };
  if (reduction.summed() && are_needed(reduction.summed()->variables.inputs)) {
    summed_ = reduction.summed();
    log_tables_ = target.compile({&summed_->log_tables, 1});
  }
  for (const conjugate::Layer& layer : reduction.layers()) {
    if (are_needed({&layer.input, 1}))
      layers_.emplace_back(&layer, target.compile(std::array{layer.first, layer.second}));
  }
  if (reduction.integrated() && are_needed(reduction.integrated()->inputs)) {
    integrated_ = reduction.integrated();
    rotated_ = target.compile({&integrated_->rotated, 1});
  }
  variables_ = target.compile(kept, redrawn);
}

void Readout::record(DrawTable& table, std::size_t chain, std::size_t first,
                     const sample::Trace& trace) const {
  std::vector<std::pair<Redraw, std::size_t>> redraws;  // With the first input that each fills.
  std::size_t next_input = target_.inputs().size();
  if (summed_) {
    redraws.emplace_back(redraw_summed(*summed_, target_.machine(*log_tables_)), next_input);
    next_input += summed_->variables.inputs.size();
  }
  for (const auto& [layer, arguments] : layers_)
    redraws.emplace_back(redraw_layer(*layer, target_.machine(arguments)), next_input++);
  if (integrated_) {
    redraws.emplace_back(redraw_integrated(*integrated_->rotated->rotations, target_.machine(*rotated_)),
                         next_input);
  }

  exec::Machine variables = target_.machine(*variables_);
  Rng rng(hash_mix(seed_, first), "redraw", chain);
  table.record(chain, first, trace.size(), variables, [&](std::size_t draw) {
    for (auto& [redraw, input] : redraws) target::load(variables, redraw(trace.position(draw), rng), input);
    return trace.position(draw);
  });
}

}  // namespace bmi::plan
