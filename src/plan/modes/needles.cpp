#include "plan/modes/needles.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "graph/build.hpp"
#include "graph/traits.hpp"
#include "model/sites.hpp"
#include "plan/modes/dispersal.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using math::Fn;
using target::Point;

/// In more dimensions, a point has next to no chance of falling in a needle, so the rest are held still.
constexpr std::size_t most_dimensions = 6;

// The points come in batches, so that the tallest peak does not hide the rest. All of them together may take
// so many arithmetic operations.
constexpr std::size_t batches = 16;
constexpr double largest_batch = 4096;
constexpr double smallest_batch = 32;
constexpr double budget = 3e7;

/// So many points show how the priors spread each coordinate.
constexpr std::size_t pool_size = 128;

bool is_any_of(Expr node, std::initializer_list<Fn> functions) {
  return node->varies && std::ranges::any_of(functions, [&](Fn fn) { return is_call(node, fn); });
}

bool has_either_sign(Expr x) { return x->varies && x->range.lower < 0 && x->range.upper > 0; }

bool turns(Expr node) {
  return is_any_of(node, {Fn::square, Fn::abs, Fn::pow}) && has_either_sign(node->args[0]);
}

/// A polynomial does not, and so leads up to its peaks from afar.
bool can_level_off(Expr node) {
  if (node->op != graph::Op::elementwise || is_known_combination(node)) return false;
  if (is_call(node, Fn::pow)) return node->args[1]->range.lower < 0;
  return !is_any_of(node, {Fn::multiply, Fn::square, Fn::sqrt, Fn::abs});
}

bool is_wave(Expr node) { return is_any_of(node, {Fn::sin, Fn::cos, Fn::tan, Fn::logical_and}); }

/// Whether a parameter can take `x` through zero, as c does in (t - c) / w, and w does not.
bool changes_sign(Expr x) {
  return !is_any_of(x, {Fn::multiply, Fn::divide}) || std::ranges::any_of(x->args, has_either_sign);
}

std::vector<Expr> arguments_and_factors(const model::Model& model) {
  std::vector<Expr> written;
  for (model::Site site : model.sites) {
    if (site.role == model::Site::Role::factor) written.push_back(site.log_density);
    model::for_each_argument(site.distribution, [&](Expr& arg, std::size_t) { written.push_back(arg); });
  }
  return written;
}

using Places = std::vector<std::size_t>;

void add_places(const target::Block& block, Places& places) {
  for (std::size_t i = 0; i < block.transform.coordinates->size; ++i)
    places.push_back(block.first_coordinate + i);
}

/// Points that differ from one another in a few coordinates only: first those that place a wave or a bump,
/// and then those that give it its height.
class Slices {
 public:
  Slices(const model::Model& model, target::Target& target, const Point& typical)
      : model_(model), target_(target), typical_(typical) {
    const std::vector<Expr> written = arguments_and_factors(model);
    std::vector<Expr> shapes = graph::topological_order(written);
    std::erase_if(shapes, [](Expr x) { return !is_wave(x) && !(turns(x) && changes_sign(x->args[0])); });
    const std::vector<Expr> above = graph::dependents(written, shapes);
    const std::unordered_set<Expr> shaped(above.begin(), above.end());
    std::vector<Expr> heights;
    for (const Expr node : above) {
      if (!is_call(node, Fn::multiply)) continue;
      std::ranges::remove_copy_if(node->args, std::back_inserter(heights),
                                  [&](Expr arg) { return shaped.contains(arg); });
    }
    positions_ = places_under(shapes);
    heights_ = places_under(heights);
    std::erase_if(heights_, [&](std::size_t i) { return std::ranges::binary_search(positions_, i); });
    for (const target::Block& block : target.blocks()) {
      if (block.transform.coordinates->size > 1) add_places(block, elements_);
    }
  }

  bool is_empty() const { return positions_.empty(); }

  /// An element of an array may have taken up what a needle would explain, so every other slice passes
  /// through a draw of the arrays' priors.
  void begin(std::size_t count, bool redraws_arrays, Rng& rng) {
    const std::vector<Point> pool = disperse(model_, target_, typical_, std::min(count, pool_size), rng);
    point_ = typical_;
    for (const std::size_t i : elements_) point_[i] = redraws_arrays ? pool.front()[i] : point_[i];
    swept_.clear();
    for (Places* places : {&positions_, &heights_}) {
      for (std::size_t k = 0; k < places->size() && swept_.size() < most_dimensions; ++k) {
        std::swap((*places)[k], (*places)[k + rng() % (places->size() - k)]);
        Spread& spread = swept_.emplace_back(Spread{(*places)[k]});
        for (const Point& point : pool) spread.quantiles.push_back(point[spread.place]);
        std::ranges::sort(spread.quantiles);
      }
    }
  }

  const Point& next(Rng& rng) {
    for (const auto& [place, quantiles] : swept_) {
      const std::size_t gap = rng() % (quantiles.size() - 1);
      point_[place] = std::lerp(quantiles[gap], quantiles[gap + 1], rng.uniform());
    }
    return point_;
  }

 private:
  struct Spread {
    std::size_t place;
    Point quantiles;
  };

  /// In ascending order.
  Places places_under(std::span<const Expr> roots) const {
    Places places;
    for (const Expr node : graph::topological_order(roots)) {
      if (const target::Block* block = target_.block_of(node)) add_places(*block, places);
    }
    std::ranges::sort(places);
    return places;
  }

  const model::Model& model_;
  target::Target& target_;
  const Point& typical_;
  Places positions_;
  Places heights_;
  Places elements_;  ///< Of the arrays.
  std::vector<Spread> swept_;
  Point point_;
};

}  // namespace

bool may_have_needles(const model::Model& model) {
  const std::vector<Expr> written = arguments_and_factors(model);
  std::vector<Expr> turning;
  for (const Expr node : graph::topological_order(written)) {
    if (is_wave(node)) return true;
    if (turns(node)) turning.push_back(node);
  }
  return !turning.empty() && std::ranges::any_of(graph::dependents(written, turning), can_level_off);
}

std::vector<Point> leads_to_needles(const Problem& problem, target::Target& target, const Point& typical,
                                    bool has_gradient) {
  if (!may_have_needles(problem.model)) return {};
  const auto density = target.density();
  const double affordable = std::min(largest_batch, budget / batches / density->cost());
  if (affordable < smallest_batch) return {};
  const auto count = static_cast<std::size_t>(affordable);
  std::optional<Slices> slices;
  if (target.dimension() > most_dimensions && slices.emplace(problem.model, target, typical).is_empty())
    return {};

  Point gradient(typical.size());
  Rng rng(problem.options.seed, "needles");
  std::vector<Point> leads(batches, typical);
  for (std::size_t batch = 0; batch < batches; ++batch) {
    double highest = -graph::infinity;
    const auto consider = [&](const Point& point) {
      const double height =
          has_gradient ? density->value_and_gradient(point, gradient) : density->value(point);
      if (!std::isfinite(height) || height <= highest) return;
      highest = height;
      leads[batch] = point;
    };
    if (slices) {
      slices->begin(count, batch % 2 == 1, rng);
      for (std::size_t k = 0; k < count; ++k) consider(slices->next(rng));
    } else {
      std::ranges::for_each(disperse(problem.model, target, typical, count, rng), consider);
    }
  }
  return leads;
}

}  // namespace bmi::plan
