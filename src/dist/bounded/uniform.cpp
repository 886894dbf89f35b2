#include "dist/bounded/uniform.hpp"

namespace bmi::dist {

std::vector<Family> uniform_families() { return {{"uniform", {{"lower"}, {"upper"}}, make<Uniform>}}; }

}  // namespace bmi::dist
