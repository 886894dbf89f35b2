#include "tests/exact/random_models.hpp"

#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "tests/exact/solved.hpp"

using namespace bmi;
using namespace bmi::test;

namespace {

std::string with_suffix(const std::string& text, std::size_t number) {
  std::string result;
  for (const char c : text) result += c == '$' ? "_" + std::to_string(number) : std::string(1, c);
  return result;
}

/// One to three independent pieces, with their likelihoods in any order.
struct RandomModel {
  std::vector<Piece> pieces;
  std::string text = "fn times(a, b) = b * a\n";

  explicit RandomModel(Rng& rng) : pieces(1 + rng() % 3) {
    std::string likelihoods;
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      pieces[k] = random_piece(rng);
      text += with_suffix(pieces[k].priors, k);
      likelihoods.insert(rng() % 2 == 0 ? 0 : likelihoods.size(), with_suffix(pieces[k].likelihoods, k));
    }
    text += likelihoods;
  }

  double log_posterior(std::span<const double> point) const {
    double total = 0;
    for (const Piece& piece : pieces) {
      total += piece.log_posterior(point.first(piece.size));
      point = point.subspan(piece.size);
    }
    return total;
  }
};

}  // namespace

TEST_CASE("prior × likelihood over the textbook's posterior is the evidence, in any spelling") {
  Rng rng(1);
  for (int trial = 0; trial < 150; ++trial) {
    const RandomModel random(rng);
    CAPTURE(random.text);
    const Solved solved(random.text);
    const std::vector<graph::Expr> inputs = solved.model.unknowns();
    graph::Expr total = solved.model.graph->constant(0);
    for (const model::Site& site : solved.model.sites) total = total + sum(site.log_density);
    exec::Machine machine(exec::Program(inputs, {&total, 1}));

    std::vector<double> point(graph::concat(inputs)->size);
    for (int repeat = 0; repeat < 3; ++repeat) {
      solved.posterior().draw(rng, point);
      for (std::size_t i = 0, first = 0; i < inputs.size(); first += inputs[i++]->size)
        std::copy_n(&point[first], inputs[i]->size, machine.input(i).begin());
      machine.run();
      CHECK(machine.output(0)[0] - random.log_posterior(point) ==
            near(solved.posterior().log_evidence(), 1e-9));
    }
  }
}

TEST_CASE("one likelihood that is nearly conjugate makes a random model be declined") {
  Rng rng(2);
  for (int trial = 0; trial < 100; ++trial) {
    const RandomModel random(rng);
    const std::size_t k = rng() % random.pieces.size();
    const std::string text = random.text + with_suffix(random.pieces[k].near_miss, k);
    CAPTURE(text);
    CHECK(Solved(text).reason() != "");
  }
}
