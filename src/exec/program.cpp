#include "exec/program.hpp"

#include "base/allowance.hpp"
#include "bmi/memory.hpp"
#include "exec/compile.hpp"

namespace bmi::exec {

Program::Program(std::span<const graph::Expr> inputs, std::span<const graph::Expr> outputs)
    : Program(inputs, outputs, supported_kernels().front()) {}

Program::Program(std::span<const graph::Expr> inputs, std::span<const graph::Expr> outputs,
                 const Kernels& kernels)
    : code_(std::make_shared<const Code>(compile(inputs, outputs, kernels, Usage::often))) {}

double Program::cost() const { return code_->cost; }

Machine::Machine(const Program& program)
    : code_(holding(claim_memory(static_cast<double>(program.code_->memory_size * sizeof(double)),
                                 {"the workspace of one chain or thread", "use fewer chains or threads"}),
                    program.code_)) {
  const std::size_t lines = code_->memory_size / CacheLine::size + 1;
  reserve_large(lines_, lines);
  lines_.resize(lines);
  code_->start(reinterpret_cast<double*>(lines_.data()));
}

std::span<double> Machine::input(std::size_t which) {
  const auto& [address, size] = code_->inputs[which];
  return {reinterpret_cast<double*>(lines_.data()) + address.slot, size};
}

void Machine::run() { code_->run(reinterpret_cast<double*>(lines_.data())); }

std::span<const double> Machine::output(std::size_t which) const {
  const auto& [address, size] = code_->outputs[which];
  return {address.in(reinterpret_cast<const double*>(lines_.data())), size};
}

Values evaluate(graph::Expr x) { return fold({&x, 1}, supported_kernels().front()).front(); }

}  // namespace bmi::exec
