#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "bmi/data.hpp"
#include "exact/solve.hpp"
#include "model/lower.hpp"
#include "syntax/parse.hpp"
#include "tests/exact/marginals.hpp"

namespace bmi::test {

/// A model, and what `solve` makes of it.
struct Solved {
  syntax::Program program;
  model::Model model;
  std::variant<std::unique_ptr<const exact::Posterior>, exact::Declined> result;

  explicit Solved(const std::string& text, const Data& data = {})
      : program(syntax::parse({"m.bm", text})),
        model(model::lower(program, data.catalogue())),
        result(exact::solve(model)) {}

  /// Empty if it was solved.
  std::string reason() const { return result.index() == 0 ? "" : std::get<1>(result).reason; }

  const exact::Posterior& posterior() const {
    REQUIRE(reason() == "");
    return *std::get<0>(result);
  }

  exact::Posterior::Marginal marginal(const std::string& name, std::size_t element = 0,
                                      exact::IntervalChoice choice = {}) const {
    const auto variable = std::ranges::find(model.variables, name, &model::Variable::name);
    REQUIRE(variable != model.variables.end());
    return all_marginals(posterior(), variable->value, choice).at(element);
  }

  /// Figures that are all exact.
  Quantity operator()(const std::string& name, std::size_t element = 0,
                      exact::IntervalChoice choice = {}) const {
    const exact::Posterior::Marginal found = marginal(name, element, choice);
    CHECK_FALSE(found.needs_draws);
    return found.figures;
  }
};

inline doctest::Approx near(double value, double tolerance = 1e-10) {
  return doctest::Approx(value).epsilon(tolerance).scale(0);
}

}  // namespace bmi::test
