#include "model/generative.hpp"

#include <doctest/doctest.h>

#include "lowered.hpp"
#include "model/simulation.hpp"

namespace bmi::test {
namespace {

struct Source {
  syntax::Program program;
  Data data;

  Source(const std::string& text, const std::string& csv) : program(syntax::parse({"m.bm", text})) {
    data.read(csv, "a.csv");
  }
};

Names names_of(const model::OutcomeNames& outcomes) {
  Names names;
  for (std::size_t i = 0; i < outcomes.place_of.size(); ++i) names.push_back(outcomes.name(i));
  return names;
}

const std::string lagged = "data y\nb ~ normal(0, 1)\nfor t in 2..length(y) { y[t] ~ normal(b * y[t-1], 1) }";

TEST_CASE("outcomes are named and placed after their cells") {
  const Source source("data y\nm ~ normal(0, 1)\nlog(y[2..4]) ~ normal(m, 1)", "y\n1\n2\nNA\n4\n");
  const model::NamedModel named = model::lower_with_names(source.program, source.data.catalogue());
  CHECK(names_of(named.outcomes[1]) == Names{"log(y)[2]", "log(y)[4]"});
  CHECK(named.outcomes[1].locate(1)->line == 5);
}

TEST_CASE("a lag reads the drawn outcome in a simulation") {
  const Source source(lagged, "y\n1\n2\n3\n");
  const model::Generative drawn =
      model::lower_for_simulation(source.program, source.data.catalogue()).generative;
  CHECK(value_at(drawn.model, drawn.model.sites[1].distribution.args[0], {2, 10, 20}) == Numbers{2, 20});
  CHECK(value_at(drawn.model, drawn.data[0].value, {2, 10, 20}) == Numbers{1, 10, 20});
}

TEST_CASE("a lag reads the drawn outcome in a prediction only where it is missing") {
  const Source source(lagged, "y\n1\n3\nNA\nNA\n");
  const model::Generative drawn = model::lower_for_prediction(source.program, source.data.catalogue());
  CHECK(names_of(drawn.outcomes[1].names) == Names{"y[3]", "y[4]"});
  CHECK(value_at(drawn.model, drawn.model.sites[2].distribution.args[0], {2, 10, 20, 30}) == Numbers{6, 40});
}

TEST_CASE("an absent outcome has the rows of its neighbours, and comes back on its own scale") {
  const Source source("data x, y\nb ~ normal(0, 1)\nlog(y) ~ normal(b * x, 1)", "x\n1\n2\n");
  const model::Generative drawn =
      model::lower_for_simulation(source.program, source.data.catalogue()).generative;
  CHECK(value_at(drawn.model, drawn.data[0].value, {5, 0, 1})[1] == doctest::Approx(std::numbers::e));
}

TEST_CASE("a summary of an outcome does not follow its draws") {
  const Source source("data y\nm ~ normal(mean(y), 1)\ny ~ normal(m, 1)", "y\n1\n3\n");
  const model::Generative drawn =
      model::lower_for_simulation(source.program, source.data.catalogue()).generative;
  CHECK(exec::evaluate(drawn.model.sites[0].distribution.args[0])->copy() == Numbers{2});
}

}  // namespace
}  // namespace bmi::test
