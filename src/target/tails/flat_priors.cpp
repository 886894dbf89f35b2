#include "target/tails/flat_priors.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "graph/differentiate.hpp"
#include "graph/traverse.hpp"
#include "target/tails/basis.hpp"
#include "target/tails/combinations.hpp"
#include "target/tails/cone.hpp"
#include "target/tails/ridge.hpp"
#include "target/tails/terms.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using model::Site;

/// The elements with flat priors on the whole line, but for those of one site.
struct Flats {
  explicit Flats(const model::Model& model, const Site* except = nullptr) {
    std::size_t first = 0;
    for (const Site& site : model.sites) {
      if (site.role != Site::Role::latent) continue;
      const graph::Range& range = site.value->range;
      if (&site != except && !site.log_density->varies && std::isinf(range.lower) &&
          std::isinf(range.upper)) {
        unknowns.push_back(site.value);
        sites.resize(sites.size() + site.value->size, &site);
        for (std::size_t i = 0; i < site.value->size; ++i) places.push_back(first + i);
      }
      first += site.value->size;
    }
  }

  std::vector<const Site*> moved_by(const Point& direction) const {
    std::vector<const Site*> moved;
    for (std::size_t j = 0; j < sites.size(); ++j) {
      if (direction[j] != 0) moved.push_back(sites[j]);
    }
    return moved;
  }

  std::vector<Expr> unknowns;
  std::vector<const Site*> sites;   ///< Of each element.
  std::vector<std::size_t> places;  ///< Of each element, among the values of all the unknowns.
};

/// The density's slopes in the elements of some combinations, as if each could be set at will.
class Slopes {
 public:
  Slopes(const model::Model& model, std::span<const Expr> combinations, Point values)
      : terms_(compile(model, combinations)), values_(std::move(values)) {}

  Point at(const Point& levels) {
    Point point = values_;
    point.insert(point.end(), levels.begin(), levels.end());
    return terms_.at(point);
  }

 private:
  static Terms compile(const model::Model& model, std::span<const Expr> combinations) {
    graph::Substitution freed;
    std::vector<Expr> stand_ins;
    for (const Expr combination : combinations)
      freed.replace(combination, stand_ins.emplace_back(model.graph->input(combination->shape)));
    std::vector<Expr> totals;
    for (const Site& site : model.sites) totals.push_back(sum(freed(site.log_density)));
    std::vector<Expr> inputs = model.unknowns();
    inputs.insert(inputs.end(), stand_ins.begin(), stand_ins.end());
    return {inputs, graph::gradient(graph::concat(totals), stand_ins)};
  }

  Terms terms_;
  Point values_;
};

/// A softmax sees only the differences within a row. So for each element of the combinations, this gives the
/// one to measure it from, which is that of the category observed in its row; or -1 if it is in no softmax.
Positions baselines_of(const model::Model& model, std::span<const Expr> combinations, Slopes& slopes) {
  const std::vector<Expr> nodes = graph::topological_order(Terms::log_densities_of(model));
  Positions baselines;
  Point pulls;
  for (const Expr combination : combinations) {
    const std::size_t end = baselines.size() + combination->size;
    const auto shifts = [&](Expr x) { return x->op == graph::Op::max_last && x->args[0] == combination; };
    if (std::ranges::none_of(nodes, shifts)) baselines.resize(end, -1);
    while (baselines.size() < end) {
      if (pulls.empty()) pulls = slopes.at(Point(total_size(combinations)));
      const auto row = std::span(pulls).subspan(baselines.size(), combination->shape.back());
      const auto observed = std::to_address(std::ranges::max_element(row)) - pulls.data();
      baselines.resize(baselines.size() + row.size(), static_cast<std::int32_t>(observed));
    }
  }
  return baselines;
}

/// Which ways each element of the combinations seems free to go from its baseline, by the slope far out.
std::vector<Leeway> leeway_of(Slopes& slopes, const Positions& baselines) {
  const auto slopes_at = [&](double level) {
    Point levels(baselines.size(), level);
    for (const std::int32_t baseline : baselines) {
      if (baseline >= 0) levels[graph::index(baseline)] = 0;
    }
    return slopes.at(levels);
  };
  constexpr double far = 500;  // Its exponential is finite.
  const Point above = slopes_at(far);
  const Point below = slopes_at(-far);
  std::vector<Leeway> leeway;
  for (std::size_t i = 0; i < above.size(); ++i) leeway.push_back({above[i] >= 0, below[i] <= 0});
  return leeway;
}

/// The proof, for which the leeway was only a guide.
bool never_falls(const model::Model& model, const Flats& flats, const Point& direction, Point values) {
  Terms terms(model);
  const auto terms_at = [&](double distance) {
    for (std::size_t j = 0; j < direction.size(); ++j) values[flats.places[j]] = distance * direction[j];
    return terms.at(values);
  };
  return holds_up(terms_at(1e3), terms_at(1e7), 1);
}

[[noreturn]] void fail_ridge(std::span<const Site* const> sites) {
  fail(sites.back()->where,
       format("the posterior is improper: {}{} have flat priors, and can offset one another without "
              "changing the density",
              sites.front()->name == sites.back()->name ? "elements of " : "", names_of(sites)),
       "drop one of them, or give them proper priors such as normal(…)");
}

/// `design` with one more column.
Design widened(const Design& design, const Point& column) {
  graph::Affine form;
  Point values;
  auto next = design.rows.begin();
  for (std::size_t i = 0; i < column.size(); ++i) {
    const Design::Row row = next != design.rows.end() && next->number == i ? *next++ : Design::Row{};
    for (std::size_t k = row.first; k <= row.end; ++k) {
      form.rows.push_back(graph::position(i));
      form.columns.push_back(k < row.end ? design.columns[k] : graph::position(design.width));
      values.push_back(k < row.end ? design.values[k] : column[i]);
    }
  }
  return {form, std::move(values), design.width + 1};
}

/// Throws if flat parameters can undo whatever is done to `site`, as a does to b in a + b^3. Once they are
/// integrated over, its posterior is its improper prior. Its elements start at `first` among the `values`.
void require_not_absorbed(const model::Model& model, const Site& site, std::size_t first,
                          const Point& values) {
  const Flats flats(model, &site);
  if (flats.places.empty() || flats.places.size() > Design::most_columns) return;
  // Where it only ever joins them linearly, the test of rank has spoken.
  const auto is_apart = [&](Expr x) { return graph::dependents({&x, 1}, flats.unknowns).empty(); };
  if (std::ranges::none_of(combinations_of(model, {&site.value, 1}), is_apart)) return;
  const std::vector<Expr> combinations = combinations_of(model, flats.unknowns);
  if (graph::dependents(combinations, {&site.value, 1}).empty()) return;
  const Expr all = graph::concat(combinations);
  const std::optional<Design> design = design_of(model, all, flats.unknowns, values);
  if (!design) return;

  std::vector<Expr> densities = Terms::log_densities_of(model);
  densities.erase(densities.begin() + (&site - model.sites.data()));
  Terms terms(model.unknowns(), densities);
  Terms levels(model.unknowns(), {&all, 1});
  Point shift;
  constexpr double farthest = 29;
  for (const double factor : {0.37, 3.1, farthest}) {
    Point moved = values;
    for (double& x : std::span(moved).subspan(first, site.value->size)) {
      // However small it starts, it must go far enough for any other term that holds it to show.
      x = factor * (factor == farthest && std::abs(x) < 1 ? std::copysign(1.0, x) : x);
      if (x < site.value->range.lower || x > site.value->range.upper) return;
    }
    Point change = levels.at(moved);
    subtract(change, 1, levels.at(values));
    shift = null_vector(widened(*design, change));
    if (shift.empty() || shift.back() != 1) return;
    for (std::size_t j = 0; j < flats.places.size(); ++j) moved[flats.places[j]] += shift[j];
    const auto is_same = [](double a, double b) { return std::abs(a - b) <= 1e-8 * (1 + std::abs(a)); };
    if (!std::ranges::equal(terms.at(values), terms.at(moved), is_same)) return;
  }
  std::vector<const Site*> sites = flats.moved_by(shift);
  if (sites.empty()) return;
  sites.push_back(&site);
  fail_open_tail(sites);
}

/// Bounds that move hold a parameter in too, though its range is infinite.
bool is_flat_and_open(const Site& site) {
  const std::string_view prior = site.distribution.family->name;
  if (prior != "flat" && prior != "log_flat") return false;
  const dist::Support support = dist::support(*site.value->graph, site.distribution);
  return !site.value->range.is_finite() && !(support.lower && support.upper);
}

}  // namespace

void require_none_absorbed(const model::Model& model, const Point& values) {
  constexpr std::size_t most_sites = 16;
  std::size_t first = 0;
  std::size_t checked = 0;
  for (const Site& site : model.sites) {
    if (site.role != Site::Role::latent) continue;
    if (is_flat_and_open(site) && checked++ < most_sites) require_not_absorbed(model, site, first, values);
    first += site.value->size;
  }
}

void require_flat_priors_pinned(const model::Model& model, Point values) {
  const Flats flats(model);
  const std::size_t width = flats.places.size();
  if (width < 2 || width > Design::most_columns) return;
  const std::vector<Expr> combinations = combinations_of(model, flats.unknowns);
  if (combinations.empty()) return;
  const Expr all = graph::concat(combinations);
  std::optional<Design> design = design_of(model, all, flats.unknowns, values);
  if (!design) return;
  if (const Point ridge = null_vector(*design); !ridge.empty()) fail_ridge(flats.moved_by(ridge));

  Slopes slopes(model, combinations, values);
  const Positions baselines = baselines_of(model, combinations, slopes);
  if (std::ranges::max(baselines) >= 0) {
    const std::vector<Expr> padded{model.graph->constant(0), all};
    const auto place = [&](std::size_t i) { return graph::index(baselines[i] + 1); };
    design =
        design_of(model, all - gather(graph::concat(padded), graph::tabulate(all->size, place), all->shape),
                  flats.unknowns, values);
    if (!design) return;
    if (const Point ridge = null_vector(*design); !ridge.empty() && never_falls(model, flats, ridge, values))
      fail_ridge(flats.moved_by(ridge));
  }

  const Point direction = direction_within(*design, leeway_of(slopes, baselines));
  if (direction.empty() || !never_falls(model, flats, direction, std::move(values))) return;
  const std::vector<const Site*> sites = flats.moved_by(direction);
  fail(sites.back()->where,
       format("the posterior is improper: the predictors separate the outcomes, so the fit only improves as "
              "{} move off to infinity under flat priors",
              (sites.front()->name == sites.back()->name ? "elements of " : "") + names_of(sites)),
       "give them proper priors such as normal(…), or one jeffreys() prior together");
}

}  // namespace bmi::target
