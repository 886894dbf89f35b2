#pragma once

#include <optional>

#include "model/model.hpp"

namespace bmi::model {

/// A model in which each large set of sites of one form is a single site, as if a loop had been written.
/// It has the same density, and the same variables in the same order.
struct Stacking {
  struct Stack {
    std::string name;                  ///< Of the new site: "p1 to p500".
    std::vector<std::string> members;  ///< The names of the sites that it replaces.
  };

  Model model;
  std::vector<Stack> stacks;
};

/// Empty if no form is common enough to repay it.
std::optional<Stacking> stack_like_sites(const Model& model);

/// The same for the observed sites alone, so that the unknowns stay as they are, and in their order.
std::optional<Stacking> stack_like_observations(const Model& model);

}  // namespace bmi::model
