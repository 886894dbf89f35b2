#pragma once

#include <map>
#include <set>
#include <string>

#include "syntax/tree.hpp"

namespace bmi::syntax {

/// The part of a model that its posterior depends on: the priors and likelihoods, and whatever they use.
struct Essence {
  std::set<std::size_t> statements;  ///< Where each of them begins.

  // Stored fingerprints are made from these two, so their spelling must never change.
  std::string text;                         ///< The statements other than `data`, free of all layout.
  std::map<std::string, std::string> data;  ///< Each name, with the text of any value that it is given.
};

Essence essence_of(const Program& program);

/// Whether any expression calls a function of this name.
bool calls(const Program& program, std::string_view function);

}  // namespace bmi::syntax
