#pragma once

#include <map>
#include <set>
#include <string>

#include "syntax/tree.hpp"

namespace bmi::syntax {

using Names = std::set<std::string>;

/// Which of a model's names each statement mentions. Functions, and the names that last for one pass of a
/// loop, are seen through. A name that nothing gives, such as `pi`, may be among them.
struct Influences {
  std::map<std::string, Names> parents;  ///< Of each name that is defined, or is on the left of a `~`.
  Names drawn;                           ///< Those on the left of a `~`, other than as an index.

  struct Factor {
    Span where;
    Names parents;
  };
  std::vector<Factor> factors;
};

Influences influences_in(const Block& program);

}  // namespace bmi::syntax
