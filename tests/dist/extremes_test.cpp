// Values and gradients at extreme arguments against tests/reference/extremes.py, on every instruction set.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>

#include "exec/program.hpp"
#include "exec/simd/kernels.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"
#include "tests/dist/reference.hpp"

namespace bmi::dist::testing {
namespace {

struct Fact {
  std::string function;
  double x = 0;
  double value = 0;
  std::vector<double> slopes;  ///< In the log of each input.
};

/// Scalars run as bytecode, and a batch on the kernels.
void check(const Specification& specification, const Fact& fact, const Shape& batch,
           const exec::Kernels& kernels) {
  Graph graph;
  Distribution d = with_constants(graph, specification);
  std::vector<Expr> inputs;
  std::vector<double> at;
  const auto vary = [&](double value) {
    at.push_back(value);
    return inputs.emplace_back(graph.input(batch));
  };
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    if (d.family->parameters[i].domain != Domain::count) d.args[i] = vary(specification.args[i].values[0]);
  }
  const Expr x = inputs.size() < fact.slopes.size() ? vary(fact.x) : filled(graph, fact.x, batch);
  const Expr y = (fact.function == "density" ? log_density
                  : fact.function == "cdf"   ? log_cdf
                                             : log_ccdf)(d, x);
  std::vector<Expr> outputs = graph::gradient(y, inputs);
  outputs.push_back(y);
  exec::Machine machine(exec::Program(inputs, outputs, kernels));
  for (std::size_t i = 0; i < at.size(); ++i) std::ranges::fill(machine.input(i), at[i]);
  machine.run();

  // The rounding of an input alone moves the value by a share of its slope.
  double steepest = 0;
  for (const double slope : fact.slopes) steepest = std::max(steepest, std::abs(slope));
  const double found = machine.output(at.size()).back();
  CHECK_MESSAGE(std::abs(found - fact.value) <= 1e-10 * (1 + std::abs(fact.value)) + 1e-15 * steepest, found);
  for (std::size_t i = 0; i < at.size(); ++i) {
    const double slope = at[i] * machine.output(i).back();
    CHECK_MESSAGE(close(slope, fact.slopes[i], 1e-7), "slope ", i, " is ", slope);
  }
}

TEST_CASE("densities, cdfs and their gradients are accurate at extreme arguments") {
  std::ifstream file("tests/reference/extremes.txt");
  REQUIRE(file.is_open());
  std::string name;
  for (std::string line; std::getline(file, line);) {
    std::istringstream in(line);
    Fact fact;
    in >> fact.function;
    if (fact.function == "case") {
      std::getline(in, name);
      continue;
    }
    in >> fact.x >> fact.value;
    fact.slopes.assign(std::istream_iterator<double>(in), {});
    INFO(name, ": ", line);
    check(parse(name), fact, {}, exec::supported_kernels().front());
    for (const exec::Kernels& kernels : exec::supported_kernels()) check(parse(name), fact, {19}, kernels);
  }
}

}  // namespace
}  // namespace bmi::dist::testing
