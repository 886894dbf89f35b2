#include "plan/markov/spikes.hpp"

#include <algorithm>

namespace bmi::plan {
namespace {

std::optional<double> centre_of(const dist::Distribution& d) {
  const auto form = dist::location_scale(d);
  return form && !form->of_log ? uniform_value(form->location) : std::nullopt;
}

std::optional<double> spike_of(const dist::Distribution& d) {
  if (d.family->name == "mixture") {
    const std::optional<double> centre = centre_of(d.parts.front());
    const auto shares_it = [&](const dist::Distribution& part) { return centre_of(part) == centre; };
    return std::ranges::all_of(d.parts, shares_it) ? centre : std::nullopt;
  }
  const std::optional<double> centre = centre_of(d);
  const auto is_whole = [](graph::Expr x) { return x->range.whole; };
  return centre && std::ranges::any_of(graph::inputs_of(dist::location_scale(d)->scale), is_whole)
             ? centre
             : std::nullopt;
}

}  // namespace

std::vector<sample::Spike> spikes_of(const model::Model& stated, const target::Target& target) {
  std::vector<sample::Spike> spikes;
  if (!target.whole().empty()) return spikes;
  for (const model::Site& site : stated.sites) {
    const target::Block* block =
        site.role == model::Site::Role::latent ? target.block_of(site.value) : nullptr;
    if (!block || block->transform.value != block->transform.coordinates) continue;
    const std::optional<double> centre = spike_of(site.distribution);
    for (std::size_t i = 0; centre && i < site.value->size; ++i)
      spikes.push_back({block->first_coordinate + i, *centre});
  }
  return spikes;
}

}  // namespace bmi::plan
