#include "target/costly_centring.hpp"

#include <algorithm>

#include "graph/ops.hpp"

namespace bmi::target {
namespace {

constexpr std::size_t long_vector = 10;

/// As written, the scales of a layer mix about as the square of the data's share of its precision.
constexpr double ample_share = 0.6;

bool is_costly(const Block& block) {
  return block.centring && block.site->distribution.family->event_rank == 1 &&
         block.site->value->shape.back() >= long_vector;
}

}  // namespace

bool has_costly_centring(const Target& target) { return std::ranges::any_of(target.blocks(), is_costly); }

std::vector<const model::Site*> find_needless_centring(Target& target, std::span<const Point> typical) {
  std::vector<const model::Site*> sites;
  for (const Block& block : target.blocks()) {
    if (!is_costly(block)) continue;
    const Expr shares = block.centring->precision * square(block.centring->spread);
    const Expr share = sum(shares) / static_cast<double>(shares->size);
    exec::Machine machine = target.machine(target.compile({&share, 1}));
    const auto is_ample = [&](const Point& point) {
      return run_on(machine, point, 1).front() >= ample_share;
    };
    if (std::ranges::all_of(typical, is_ample)) sites.push_back(block.site);
  }
  return sites;
}

}  // namespace bmi::target
