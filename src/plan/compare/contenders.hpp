#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/model.hpp"
#include "model/outcome.hpp"

namespace bmi::plan {

/// One of the models of a comparison.
struct Contender {
  const syntax::Program* program;
  model::NamedModel named;

  /// For each of its observations, the same one of the first model. Nothing, if a factor hides what is
  /// observed.
  std::optional<Positions> matches;

  const std::string& name() const { return program->source->name; }
};

/// Throws if the models observe different values, and adds to `warnings` if that is in doubt.
std::vector<Contender> prepare_contenders(std::span<const Model> models, const Data& data,
                                          std::vector<std::string>& warnings);

}  // namespace bmi::plan
