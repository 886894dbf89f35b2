#pragma once

#include <algorithm>

#include "discrete/finite.hpp"
#include "tests/model/lowered.hpp"

namespace bmi::test {

/// Some expressions at every combination of the values of a model's discrete parameters, one by one.
struct BruteForce {
  struct Row {
    Numbers discrete;
    Numbers outputs;
    double probability = 0;
  };
  std::vector<Row> rows;  ///< Those that are possible.
  double log_sum = 0;

  /// `continuous` is the elements of the other parameters.
  BruteForce(const Lowered& lowered, graph::Expr outputs, const Numbers& continuous = {}) {
    const std::vector<graph::Expr> unknowns = lowered.model.unknowns();
    exec::Machine machine(exec::Program(unknowns, std::vector{lowered.joint(), outputs}));
    std::vector<std::pair<double*, graph::Range>> dials;
    auto given = continuous.begin();
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      const graph::Range& range = unknowns[i]->range;
      for (double& element : machine.input(i)) {
        element = range.whole ? range.lower : *given++;
        if (range.whole) dials.emplace_back(&element, range);
      }
    }
    for (auto turned = dials.begin(); turned != dials.end();) {
      machine.run();
      if (const double log_density = machine.output(0)[0]; log_density > -graph::infinity) {
        Row& row =
            rows.emplace_back(Row{{}, {machine.output(1).begin(), machine.output(1).end()}, log_density});
        for (const auto& dial : dials) row.discrete.push_back(*dial.first);
      }
      for (turned = dials.begin(); turned != dials.end() && ++*turned->first > turned->second.upper; ++turned)
        *turned->first = turned->second.lower;
    }
    const double largest = std::ranges::max(rows, {}, &Row::probability).probability;
    double total = 0;
    for (Row& row : rows) total += row.probability = std::exp(row.probability - largest);
    for (Row& row : rows) row.probability /= total;
    log_sum = largest + std::log(total);
  }

  double mean(std::size_t output) const {
    double sum = 0;
    for (const Row& row : rows) sum += row.probability > 0 ? row.probability * row.outputs[output] : 0;
    return sum;
  }
};

}  // namespace bmi::test
