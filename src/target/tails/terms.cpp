#include "target/tails/terms.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"

namespace bmi::target {

std::vector<graph::Expr> Terms::log_densities_of(const model::Model& model) {
  std::vector<graph::Expr> terms;
  for (const model::Site& site : model.sites) terms.push_back(site.log_density);
  return terms;
}

bool holds_up(const Point& near, const Point& far, double allowed) {
  double fall = 0;
  double rounding = 1e-6;
  for (std::size_t i = 0; i < near.size(); ++i) {
    fall += near[i] - far[i];
    if (near[i] != far[i]) rounding += 1e-12 * std::abs(near[i]);
  }
  return std::isfinite(fall) && rounding < 0.01 && fall <= allowed + rounding;
}

std::string names_of(std::span<const model::Site* const> sites) {
  std::vector<std::string> names;
  for (const model::Site* site : sites) {
    if (std::ranges::find(names, site->name) == names.end()) names.push_back(site->name);
  }
  const std::string last = std::move(names.back());
  names.pop_back();
  return names.empty() ? last : join(names) + " and " + last;
}

void fail_open_tail(std::span<const model::Site* const> sites) {
  std::vector<const model::Site*> improper(sites.begin(), sites.end());
  std::erase_if(improper, [](const model::Site* site) { return dist::is_normalised(site->distribution); });
  const model::Site& last = *improper.back();
  fail(last.where,
       format("the posterior is improper: the prior gives infinite weight to extreme values of {}{}, and the "
              "data do not rule them out",
              names_of(sites), sites.size() > 1 ? " together" : ""),
       format("give {} {}, such as {}", names_of(improper),
              improper.size() > 1 ? "proper priors" : "a proper prior",
              last.value->range.lower >= 0 ? "half_normal(…)" : "normal(…)"));
}

}  // namespace bmi::target
