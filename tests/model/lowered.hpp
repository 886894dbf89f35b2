#pragma once

#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "exec/program.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"
#include "model/lower.hpp"
#include "syntax/parse.hpp"

namespace bmi::test {

/// `x` when the elements of the unknowns are `point`.
inline std::vector<double> value_at(const model::Model& model, graph::Expr x,
                                    const std::vector<double>& point) {
  const std::vector<graph::Expr> unknowns = model.unknowns();
  exec::Machine machine(exec::Program(unknowns, {&x, 1}));
  std::size_t next = 0;
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    for (double& element : machine.input(i)) element = point.at(next++);
  }
  machine.run();
  return {machine.output(0).begin(), machine.output(0).end()};
}

/// A model lowered on some files, which are called a.csv, b.csv and so on.
struct Lowered {
  syntax::Program program;
  model::Model model;

  explicit Lowered(const std::string& text, const std::vector<std::string>& files = {})
      : program(syntax::parse({"m.bm", text})) {
    Data data;
    for (std::size_t i = 0; i < files.size(); ++i)
      data.read(files[i], static_cast<char>('a' + i) + std::string(".csv"));
    model = model::lower(program, data.catalogue());
  }

  std::vector<double> at(graph::Expr x, const std::vector<double>& point) const {
    return value_at(model, x, point);
  }

  graph::Expr joint() const {
    graph::Expr total = model.graph->constant(0);
    for (const model::Site& site : model.sites) total = total + graph::sum(site.log_density);
    return total;
  }

  double log_density(const std::vector<double>& point) const { return at(joint(), point)[0]; }

  std::vector<double> gradient(const std::vector<double>& point) const {
    return at(graph::concat(graph::gradient(joint(), model.unknowns())), point);
  }

  /// The values of the last variable, which is the last report if there is one.
  std::vector<double> last(const std::vector<double>& point = {}) const {
    return at(model.variables.back().value, point);
  }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const model::Variable& variable : model.variables) {
      for (std::size_t i = 0; i < variable.value->size; ++i) all.push_back(variable.element_name(i));
    }
    return all;
  }
};

inline double normal(double x, double mean, double sd) {
  return -0.5 * std::pow((x - mean) / sd, 2) - std::log(sd) - 0.5 * std::log(2 * std::numbers::pi);
}

using Numbers = std::vector<double>;
using Names = std::vector<std::string>;

}  // namespace bmi::test
