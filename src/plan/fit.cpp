#include "bmi/fit.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"

namespace bmi {

const Quantity& Fit::quantity(std::string_view name) const {
  const auto found = std::ranges::find(quantities, name, &Quantity::name);
  if (found != quantities.end()) return *found;
  std::vector<std::string> names;
  for (const Quantity& other : quantities) names.push_back(other.name);
  fail_usage(format("the result has no quantity named '{}'", name), did_you_mean(name, names));
}

}  // namespace bmi
