#include "model/checkpoints.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "base/format.hpp"
#include "model/excerpt.hpp"
#include "tests/model/lowered.hpp"

namespace bmi::test {
namespace {

using graph::Expr;

constexpr std::size_t room = 4000;

/// The operations that `x` takes from its checkpoints on, once its values are checked against the uncut ones.
double work_from_checkpoints(const Lowered& lowered, Expr x, Expr shortened, const model::Cuts& cuts) {
  const Numbers point{0.7};
  const model::Excerpt excerpt = model::excerpt_of({shortened});
  std::vector<Expr> inputs;
  for (const model::Excerpt::Input& input : excerpt.inputs) inputs.push_back(input.value);
  const exec::Program program(inputs, excerpt.outputs);
  exec::Machine machine(program);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Expr source = excerpt.inputs[k].source;
    const auto checkpoint = std::ranges::find(cuts.checkpoints, source, &model::Checkpoint::input);
    const Numbers whole =
        lowered.at(checkpoint == cuts.checkpoints.end() ? source : checkpoint->value, point);
    for (std::size_t i = 0; i < inputs[k]->size; ++i)
      machine.input(k)[i] = whole[excerpt.inputs[k].elements[i]];
  }
  machine.run();
  const Numbers expected = lowered.at(x, point);
  for (std::size_t i = 0; i < expected.size(); ++i)
    CHECK(machine.output(0)[i] == doctest::Approx(expected[i]).epsilon(1e-10));
  return program.cost();
}

/// For the first, the last and some middle elements of `m`, which `loop` defines.
double work_in_recurrence(const std::string& loop, int steps) {
  const Lowered lowered(format("n = {}\ndata x = sin(1..n)\nr ~ beta(2, 2)\n{}\nreport z = m", steps, loop));
  const Expr all = lowered.model.variables.back().value;
  model::Cuts cuts = model::cut_recurrences({&all, 1}, room);
  const Positions rows{0, 1, 255, 256, 257, 2999, 3000, steps - 2, steps - 1};
  const auto some = [&](Expr x) { return graph::restrict_to(x, rows, {rows.size()}); };
  return work_from_checkpoints(lowered, some(all), some(cuts.shortened(all)), cuts);
}

TEST_CASE("a few elements of a recurrence that is cut cost no more however long it is") {
  for (const std::string loop : {
           "m[1] = r\nfor t in 2..n { m[t] = r * m[t-1] + (1 - r) * x[t] }",
           "m[n] = r\nfor t in 1..n-1 { m[n-t] = r * m[n-t+1] + x[t] }",
           "m[1] = r\nm[2] = 0\nfor t in 3..n { m[t] = r * m[t-1] - 0.2 * m[t-2] + r * x[t] }",
           "m[1] = r\nfor t in 2..n { m[t] = r * tanh(m[t-1]) + x[t] }",
           "m[1] = r\nb[1] = 0\nfor t in 2..n {\nm[t] = r * m[t-1] + b[t-1]\nb[t] = r * x[t] - 0.1 * m[t]\n}",
           "m[1] = r\nb[1] = 0\nfor t in 2..n {\nm[t] = r * sin(b[t-1]) + x[t]\nb[t] = cos(m[t] - m[t-1])\n}",
           "b[1] = r\nm[1] = 0\nfor t in 2..n {\nb[t] = r * b[t-1] + x[t]\nm[t] = tanh(m[t-1]) + b[t]\n}",
           "m = cumsum(r * x)",
       }) {
    INFO(loop);
    CHECK(work_in_recurrence(loop, 20'000) < 1.5 * work_in_recurrence(loop, 5000));
  }
}

TEST_CASE("a recurrence whose parts need too much of one another stays whole") {
  const Lowered lowered(
      "r ~ beta(2, 2)\nfor t in 1..3000 { m[t] = r * t }\n"
      "for t in 3001..9000 { m[t] = tanh(m[t - 3000]) }\nreport z = m");
  const Expr all = lowered.model.variables.back().value;
  CHECK(model::cut_recurrences({&all, 1}, room).checkpoints.empty());
}

TEST_CASE("the end of a chain of definitions that is cut costs little") {
  std::string text = "r ~ beta(2, 2)\nreport m0 = r\n";
  for (int i = 1; i <= 500; ++i) text += format("report m{} = r * m{} + {}\n", i, i - 1, i % 7);
  const Lowered lowered(text);
  std::vector<std::vector<Expr>> tasks;
  for (const model::Variable& variable : lowered.model.variables) tasks.push_back({variable.value});
  model::Cuts cuts = model::cut_chains(tasks, room);
  const Expr last = tasks.back().front();
  CHECK(cuts.checkpoints.size() < 50);
  CHECK(work_from_checkpoints(lowered, last, cuts.shortened(last), cuts) < 100);
  CHECK(model::cut_chains(tasks, 3).checkpoints.size() == 3);
}

}  // namespace
}  // namespace bmi::test
