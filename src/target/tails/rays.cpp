#include "target/tails/rays.hpp"

#include <algorithm>
#include <cmath>

namespace bmi::target {
namespace {

// These keep the checks far cheaper than a fit.
constexpr std::size_t most_axes = 256;
constexpr std::size_t most_paired_blocks = 8;

bool is_real(const Block& block) { return block.support.kind == dist::Support::Kind::real; }
bool is_bounded(const Block& block) { return block.support.lower || block.support.upper; }
std::size_t size_of(const Block& block) { return block.transform.coordinates->size; }

/// `ray`, with all of `block` moving too. `pivot_of` gives the pivot of a coordinate, if it has one.
Ray with(Ray ray, const Block& block, double rate, const auto& pivot_of) {
  ray.sites.push_back(block.site);
  for (std::size_t i = block.first_coordinate; i < block.first_coordinate + size_of(block); ++i)
    ray.moves.push_back({i, rate, is_bounded(block) ? std::nullopt : std::optional<double>(pivot_of(i))});
  return ray;
}

}  // namespace

Point Ray::at(Point start, double distance) const {
  for (const auto& [coordinate, rate, pivot] : moves) {
    double& x = start[coordinate];
    x = pivot ? *pivot + (x - *pivot) * std::exp(rate * distance) : x + rate * distance;
  }
  return start;
}

double Ray::spread() const {
  double total = 0;
  for (const Move& move : moves) total += move.pivot ? move.rate : 0;
  return total;
}

bool has_improper_prior(const Block& block) { return !dist::is_normalised(block.site->distribution); }

std::vector<Ray> axis_rays(const Target& target, const Point& start, const Point& widths,
                           const std::function<bool(const Block&)>& chosen) {
  std::vector<const Block*> blocks;
  for (const Block& block : target.blocks()) {
    if (is_real(block) && chosen(block)) blocks.push_back(&block);
  }
  std::ranges::stable_sort(blocks, {}, [](const Block* block) { return size_of(*block); });

  std::vector<Ray> rays;
  for (const Block* block : blocks) {
    const std::size_t end = block->first_coordinate + size_of(*block);
    for (std::size_t i = block->first_coordinate; i < end && rays.size() < 2 * most_axes; ++i) {
      for (const double sign : {-1.0, 1.0}) {
        const Ray::Move move = is_bounded(*block) ? Ray::Move{i, sign, std::nullopt}
                                                  : Ray::Move{i, 1, start[i] - sign * widths[i]};
        rays.push_back({{move}, {block->site}});
      }
    }
  }
  return rays;
}

std::vector<Ray> joint_rays(const Target& target, const Point& start, const Point& widths) {
  const auto behind = [&](std::size_t i) { return start[i] - widths[i]; };
  Ray locations;
  std::vector<const Block*> bounded;
  for (const Block& block : target.blocks()) {
    if (!is_real(block)) continue;
    if (is_bounded(block)) {
      bounded.push_back(&block);
    } else if (has_improper_prior(block)) {
      locations = with(std::move(locations), block, 1, behind);
    }
  }
  std::ranges::stable_partition(bounded, [](const Block* block) { return has_improper_prior(*block); });
  bounded.resize(std::min(bounded.size(), most_paired_blocks));

  std::vector<Ray> rays;
  if (locations.moves.size() > 1) rays.push_back(locations);
  for (auto first = bounded.begin(); first != bounded.end(); ++first) {
    if (!locations.moves.empty()) {
      for (const double power : {1.0, 2.0, -2.0})  // An sd, a variance and a precision.
        rays.push_back(with(locations, **first, power, behind));
    }
    if (!has_improper_prior(**first)) continue;
    for (const double rate : {-1.0, 1.0}) {
      const Ray alone = with({}, **first, rate, behind);
      if (alone.moves.size() > 1) rays.push_back(alone);
      for (auto second = first + 1; second != bounded.end(); ++second) {
        for (const double other_rate : {-1.0, 1.0}) rays.push_back(with(alone, **second, other_rate, behind));
      }
    }
  }
  return rays;
}

std::vector<Ray> curved_rays(const Target& target) {
  std::vector<const Block*> blocks;
  for (const Block& block : target.blocks()) {
    if (is_real(block)) blocks.push_back(&block);
  }
  std::ranges::stable_partition(blocks, [](const Block* block) { return has_improper_prior(*block); });
  blocks.resize(std::min(blocks.size(), most_paired_blocks));

  const auto origin = [](std::size_t) { return 0.0; };
  const auto none = [](std::size_t) { return std::nullopt; };
  std::vector<Ray> rays;
  for (const Block* first : blocks) {
    if (!has_improper_prior(*first)) break;
    const Ray alone = with({}, *first, 1, origin);
    for (const Block* second : blocks) {
      if (second == first || (is_bounded(*first) && is_bounded(*second))) continue;
      for (const double rate : {-1.0, -0.5, 1.0}) rays.push_back(with(alone, *second, rate, origin));
      if (is_bounded(*second)) continue;
      for (const double rate : {-1.0, 1.0, -2.0, 2.0}) {
        rays.push_back(with(alone, *second, rate, none));
        rays.back().most_gain = static_cast<double>(size_of(*first)) - alone.spread();  // Its Jacobian's.
      }
    }
  }
  return rays;
}

}  // namespace bmi::target
