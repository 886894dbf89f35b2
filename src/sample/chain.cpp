#include "sample/chain.hpp"

namespace bmi::sample {

Chain::Chain(const math::LogDensity& density, const Point& start, Needs needs, const Rng& stream)
    : evaluate(density),
      rng(stream),
      state{start, Point(needs == Needs::gradient ? start.size() : 0)},
      metric(std::make_shared<const Metric>(Point(start.size(), 1))) {
  evaluate(state);
}

}  // namespace bmi::sample
