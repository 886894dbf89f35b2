#include "model/excerpt.hpp"

#include <doctest/doctest.h>

#include "base/format.hpp"
#include "tests/model/lowered.hpp"

namespace bmi::test {
namespace {

/// The operations and the inputs that three terms of the likelihood take, once their values are checked.
std::pair<double, std::size_t> work_for(const std::string& likelihood, int rows) {
  const Lowered lowered(
      format("data x = sin(1..{0}), g = ceil((1..{0}) / 2), y = 1 + (cos(1..{0}) > 0)\n"
             "s ~ gamma(2, 2)\nu[1..{0} / 2] ~ normal(0, 1)\n{1}",
             rows, likelihood));
  Numbers point{0.7};
  for (int i = 0; i < rows / 2; ++i) point.push_back(std::cos(i));
  const graph::Expr terms = graph::restrict_to(lowered.model.sites.back().log_density, {40, 7, 8}, {3});
  const model::Excerpt excerpt = model::excerpt_of({terms});

  std::vector<graph::Expr> inputs;
  for (const model::Excerpt::Input& input : excerpt.inputs) inputs.push_back(input.value);
  const exec::Program program(inputs, excerpt.outputs);
  exec::Machine machine(program);
  std::size_t read = 0;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Numbers whole = lowered.at(excerpt.inputs[k].source, point);
    for (std::size_t i = 0; i < inputs[k]->size; ++i, ++read)
      machine.input(k)[i] = whole[excerpt.inputs[k].elements[i]];
  }
  machine.run();
  const Numbers expected = lowered.at(terms, point);
  for (std::size_t i = 0; i < expected.size(); ++i)
    CHECK(machine.output(0)[i] == doctest::Approx(expected[i]));
  return {program.cost(), read};
}

TEST_CASE("an excerpt of a few rows costs the same however many rows and levels there are") {
  for (const std::string likelihood : {
           "y ~ poisson(exp(u[g]))",
           "a = 1 + s * u\ny ~ normal(a[g] * x, s)",
           "y ~ mixture([0.3, 0.7], normal(u[g], s), normal(x, 1))",
           "y ~ categorical(softmax(transpose([u[g], s * x, 0 * x])))",
       }) {
    INFO(likelihood);
    CHECK(work_for(likelihood, 100) == work_for(likelihood, 1000));
  }
}

TEST_CASE("an excerpt keeps whatever its rows need whole") {
  CHECK(work_for("y ~ normal(u[g] - mean(u), s)", 100).second == 51);
  CHECK(work_for("y ~ normal(cumsum(u)[g], s)", 100).second == 51);
}

}  // namespace
}  // namespace bmi::test
