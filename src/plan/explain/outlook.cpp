#include "plan/explain/outlook.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "exact/reasons.hpp"
#include "plan/options.hpp"

namespace bmi::plan {
namespace {

template <typename Predicate>
std::vector<std::string> names_where(const target::Target& target, const Predicate& holds) {
  std::vector<std::string> names;
  for (const target::Block& block : target.blocks()) {
    if (holds(block) && std::ranges::count(names, block.site->name) == 0) names.push_back(block.site->name);
  }
  return names;
}

}  // namespace

std::vector<std::string> parameter_names(const target::Target& target) {
  return names_where(target, [](const target::Block&) { return true; });
}

std::vector<std::string> discrete_names(const target::Target& target) {
  return names_where(target, [](const target::Block& block) { return block.site->value->range.whole; });
}

std::vector<Rewrite> rewrites_of(const Reduction& reduction, const target::Target& target) {
  std::vector<Rewrite> all = reduction.rewrites();
  const auto centred =
      names_where(target, [](const target::Block& block) { return block.centring.has_value(); });
  if (!centred.empty())
    all.push_back({rewrite::centring, centred, "chooses how far to centre each element of " + join(centred)});
  return all;
}

std::vector<std::string> outlook_of(const target::Target& target, bool may_leave_nuts) {
  std::vector<std::string> sentences{format("The chains move {}, in {}.",
                                            exact::listed(parameter_names(target)),
                                            count_of(target.dimension(), "dimension"))};
  if (const std::vector<std::string> discrete = discrete_names(target); !discrete.empty())
    sentences.push_back(format("Gibbs and Metropolis steps move {}.", exact::listed(discrete)));
  if (may_leave_nuts)
    sentences.emplace_back(
        "If the posterior proves nearly normal, independence proposals take over from NUTS.");
  return sentences;
}

}  // namespace bmi::plan
