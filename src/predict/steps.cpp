#include "predict/steps.hpp"

#include <algorithm>

#include "graph/traverse.hpp"
#include "model/sites.hpp"

namespace bmi::predict {

std::vector<Expr> inputs_of(std::span<const Expr> expressions) {
  std::vector<Expr> nodes = graph::topological_order(expressions);
  std::erase_if(nodes, [](Expr x) { return x->op != graph::Op::input; });
  return nodes;
}

std::vector<Expr> arguments_of(dist::Distribution d) {
  std::vector<Expr> arguments;
  model::for_each_argument(d, [&](Expr& arg, std::size_t) { arguments.push_back(arg); });
  return arguments;
}

Formulas::Formulas(std::vector<Expr> outputs)
    : outputs_(std::move(outputs)), inputs_(inputs_of(outputs_)), program_(inputs_, outputs_) {}

std::vector<std::vector<double>> Formulas::operator()(const Block& block) const {
  std::vector<std::vector<double>> results;
  for (const Expr output : outputs_) results.emplace_back(block.draws * output->size);
  if (results.empty()) return results;
  std::vector<const double*> sources;
  for (const Expr input : inputs_) sources.push_back(block.values.at(input).data());

  exec::Machine machine(program_);
  for (std::size_t draw = 0; draw < block.draws; ++draw) {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const std::span<double> input = machine.input(i);
      std::copy_n(sources[i] + draw * input.size(), input.size(), input.begin());
    }
    machine.run();
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::span<const double> output = machine.output(i);
      std::ranges::copy(output, results[i].data() + draw * output.size());
    }
  }
  return results;
}

Step formula_step(std::vector<Expr> inputs, std::vector<Expr> formulas) {
  std::size_t widest = 0;
  for (const Expr input : inputs) widest = std::max(widest, input->size);
  const Formulas compiled(std::move(formulas));
  const auto run = [inputs = std::move(inputs), compiled](Block& block, Rng&) {
    std::vector<std::vector<double>> values = compiled(block);
    for (std::size_t i = 0; i < inputs.size(); ++i) block.values[inputs[i]] = std::move(values[i]);
  };
  return {run, widest, compiled.cost()};
}

}  // namespace bmi::predict
