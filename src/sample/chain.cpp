#include "sample/chain.hpp"

namespace bmi::sample {

Chain::Chain(const math::LogDensity& density, const Point& start, Needs needs, const Rng& stream)
    : evaluate(density),
      rng(stream),
      state{start, Point(needs == Needs::gradient ? start.size() : 0)},
      metric(std::make_shared<const Metric>(Point(start.size(), 1))) {
  evaluate(state);
}

void Chain::sweep(bool tuning) {
  if (!gibbs) return;
  gibbs->sweep(state.position, rng, tuning);
  evaluate(state);
}

void Chain::join(const Chain& leader) {
  if (gibbs) gibbs->join(*leader.gibbs);
  state = leader.state;
  metric = leader.metric;
  step_size = leader.step_size;
}

}  // namespace bmi::sample
