#pragma once

#include <memory>
#include <span>
#include <vector>

#include "graph/expr.hpp"

namespace bmi::exec {

struct Code;
struct Kernels;

/// Expressions compiled to a flat list of steps, with everything that does not vary already computed.
/// It is immutable and cheap to copy, and does not need the graph to outlive it.
class Program {
 public:
  /// `inputs` must include every input that `outputs` depend on.
  Program(std::span<const graph::Expr> inputs, std::span<const graph::Expr> outputs);

  /// For one of `supported_kernels()`, where the other constructor takes the fastest.
  Program(std::span<const graph::Expr> inputs, std::span<const graph::Expr> outputs, const Kernels& kernels);

  /// Roughly how many arithmetic operations one run takes.
  double cost() const;

 private:
  friend class Machine;
  std::shared_ptr<const Code> code_;
};

/// The memory for running a program on one thread. Running allocates nothing.
class Machine {
 public:
  explicit Machine(const Program& program);

  /// Where to put an input. It keeps its value between runs.
  std::span<double> input(std::size_t which);

  void run();

  /// Valid until the next run.
  std::span<const double> output(std::size_t which) const;

 private:
  struct alignas(64) CacheLine {
    static constexpr std::size_t size = 8;
    double values[size];
  };

  std::shared_ptr<const Code> code_;
  std::vector<CacheLine> lines_;
};

/// The values of an expression that does not vary. A leaf's are shared and not copied.
Values evaluate(graph::Expr x);

}  // namespace bmi::exec
