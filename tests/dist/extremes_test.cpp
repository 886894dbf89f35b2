// Values and gradients at extreme arguments against tests/reference/extremes.py, on every instruction set.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <optional>
#include <sstream>

#include "dist/huge_shape.hpp"
#include "exec/program.hpp"
#include "exec/simd/kernels.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"
#include "tests/dist/reference.hpp"

namespace bmi::dist::testing {
namespace {

struct Fact {
  bool is_saddle = false;
  std::string function;
  Array x;
  double value = 0;
  std::vector<std::optional<double>> slopes;  ///< In the log of each argument's size, and then of x's.
};

/// Makes inputs of the arguments, and then of x, that a fact has slopes for.
struct Variation {
  Graph& graph;
  const Fact& fact;
  std::size_t copies;  ///< 0 for no batch.
  std::size_t next = 0;
  Unknowns unknowns;
  std::vector<double> slopes;

  Expr vary(const Array& value, bool is_shared) {
    const std::optional<double> slope = fact.slopes.at(next++);
    const Array all = copies > 0 && (slope || !is_shared) ? value.repeated(copies) : value;
    if (!slope) return constant(graph, all);
    slopes.push_back(*slope);
    return unknowns.add(graph, all);
  }

  Distribution vary(const Specification& specification) {
    Distribution d{specification.family};
    for (const Array& arg : specification.args) d.args.push_back(vary(arg, true));
    for (const Specification& part : specification.parts) d.parts.push_back(vary(part));
    return d;
  }
};

/// Scalars run as bytecode, and a batch on the kernels.
void check(const Specification& specification, const Fact& fact, std::size_t copies,
           const exec::Kernels& kernels) {
  Graph graph;
  Variation variation{graph, fact, copies};
  Distribution d = variation.vary(specification);
  if (d.family->name == "ordered") d.length = fact.x.values.size();
  if (fact.is_saddle) d = with_saddles(d);
  const Expr x = variation.vary(fact.x, false);
  const auto& [inputs, at] = variation.unknowns;
  const Expr y = (fact.function == "density" ? log_density
                  : fact.function == "cdf"   ? log_cdf
                                             : log_ccdf)(d, x);
  std::vector<Expr> outputs = graph::gradient(y, inputs);
  outputs.push_back(y);
  exec::Machine machine(exec::Program(inputs, outputs, kernels));
  for (std::size_t i = 0; i < at.size(); ++i) std::ranges::copy(at[i].values, machine.input(i).begin());
  machine.run();

  // The rounding of an input alone moves the value by a share of its slope.
  double steepest = 0;
  for (const double slope : variation.slopes) steepest = std::max(steepest, std::abs(slope));
  const double found = machine.output(at.size()).back();
  CHECK_MESSAGE(std::abs(found - fact.value) <= 1e-10 * (1 + std::abs(fact.value)) + 1e-15 * steepest, found);
  for (std::size_t i = 0; i < at.size(); ++i) {
    const auto last = machine.output(i).last(at[i].values.size() / std::max<std::size_t>(copies, 1));
    const double slope = std::inner_product(last.begin(), last.end(), at[i].values.begin(), 0.0);
    CHECK_MESSAGE(close(slope, variation.slopes[i], 1e-7), "slope ", i, " is ", slope);
  }
}

TEST_CASE("densities, cdfs and their gradients are accurate at extreme arguments") {
  std::ifstream file("tests/reference/extremes.txt");
  REQUIRE(file.is_open());
  std::string name;
  bool is_saddle = false;
  for (std::string line; std::getline(file, line);) {
    std::istringstream in(line);
    Fact fact{is_saddle};
    in >> fact.function;
    if (fact.function == "case" || fact.function == "saddle") {
      is_saddle = fact.function == "saddle";
      std::getline(in, name);
      continue;
    }
    fact.x = read_array(in);
    in >> fact.value;
    for (std::string word; in >> word;)
      fact.slopes.push_back(word == "-" ? std::nullopt : std::optional(std::stod(word)));
    INFO(name, ": ", line);
    check(parse(name), fact, 0, exec::supported_kernels().front());
    for (const exec::Kernels& kernels : exec::supported_kernels()) check(parse(name), fact, 19, kernels);
  }
}

}  // namespace
}  // namespace bmi::dist::testing
