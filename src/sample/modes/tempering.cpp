#include "sample/modes/tempering.hpp"

#include <utility>

#include "sample/modes/ladder.hpp"

namespace bmi::sample {

std::unique_ptr<Sampler> make_tempering(const Terrain& terrain, const Survey& survey, std::size_t chains) {
  constexpr int scans_per_draw = 4;
  std::vector<const Trace*> regions;
  for (const Mode& mode : survey.modes) regions.push_back(&mode.draws);
  const Ascent ascent{.target = terrain.density,
                      .reference = Reference(regions),
                      .needs = terrain.needs,
                      .launch = [&](const auto& density, auto starts,
                                    const auto&) { return terrain.launch(density, starts); },
                      .seed = terrain.seed,
                      .threads = terrain.threads,
                      .deadline = terrain.deadline};
  const auto tower = std::make_shared<Tower>(raise_tower(ascent, survey.starts(chains)));

  std::unique_ptr<Sampler> top = std::move(tower->rungs.back());
  top->move_by([tower](std::size_t which, Chain&) {
    Transition last;
    for (int scan = 0; scan < scans_per_draw; ++scan) {
      const Transition before = std::exchange(last, tower->ladders[which].scan());
      last.divergent = last.divergent || before.divergent;
      last.renewed = last.renewed || before.renewed;
    }
    return last;
  });
  return top;
}

}  // namespace bmi::sample
