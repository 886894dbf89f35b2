#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/diagnostic.hpp"
#include "base/distinct.hpp"
#include "graph/build.hpp"
#include "graph/scan.hpp"
#include "graph/traverse.hpp"

namespace bmi::graph {
namespace {

/// The right side of the equation that a linear scan solves, on other arguments and at the value `x`.
Expr step_of_scan(Expr scan, std::span<const Expr> args, Expr x) {
  const Expr terms = chain(args[1], gather_shared(x, scan->columns, args[1]->shape));
  return args[0] + scatter_add_shared(terms, scan->positions, scan->shape);
}

/// The id of the node that computes an element of `x`, and its place there, past all that only move it.
std::array<std::int32_t, 2> origin_of(Expr x, std::int32_t place) {
  for (x = unshaped(x); x->op == Op::gather || x->op == Op::concat; x = unshaped(x)) {
    const Positions& positions = *x->positions;
    if (x->op == Op::gather) {
      place = positions[index(place)];
      x = x->args[0];
    } else {
      const auto start = std::ranges::upper_bound(positions, place) - 1;
      place -= *start;
      x = x->args[start - positions.begin()];
    }
  }
  return {position(x->id), place};
}

/// Finds the strongly connected components of the nodes, where an unknown leads to its definition, by
/// Tarjan's method. It meets each after those that it depends on, and solves it then.
class Resolver {
 public:
  Resolver(std::span<const Expr> unknowns, std::span<const Expr> definitions) {
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      ensure(unknowns[i]->shape == definitions[i]->shape, "a definition has the shape of its unknown");
      definitions_[unknowns[i]] = definitions[i];
    }
  }

  Expr solution(Expr unknown) {
    if (!numbers_.contains(unknown)) search_from(unknown);
    return solved_(unknown);
  }

 private:
  static constexpr std::size_t closed = std::numeric_limits<std::size_t>::max();

  struct Visit {
    std::span<const Expr> successors;  ///< Those not yet followed.
    std::size_t number;                ///< Its place in `open_`.
    std::size_t lowest;                ///< The least number that it reaches.
  };

  void enter(Expr x) {
    const auto defined = definitions_.find(x);
    const std::span<const Expr> successors =
        defined == definitions_.end() ? std::span(x->args) : std::span<const Expr>(&defined->second, 1);
    numbers_[x] = open_.size();
    path_.push_back({successors, open_.size(), open_.size()});
    open_.push_back(x);
  }

  void search_from(Expr root) {
    enter(root);
    while (!path_.empty()) {
      Visit& visit = path_.back();
      if (visit.successors.empty()) {
        leave();
        continue;
      }
      const Expr next = visit.successors.front();
      visit.successors = visit.successors.subspan(1);
      if (const auto seen = numbers_.find(next); seen != numbers_.end()) {
        visit.lowest = std::min(visit.lowest, seen->second);
      } else if (next->varies) {
        enter(next);
      }
    }
  }

  void leave() {
    const Visit visit = path_.back();
    path_.pop_back();
    if (visit.lowest < visit.number) {
      path_.back().lowest = std::min(path_.back().lowest, visit.lowest);
      return;
    }
    std::vector<Expr> component(open_.begin() + static_cast<std::ptrdiff_t>(visit.number), open_.end());
    open_.resize(visit.number);
    for (const Expr x : component) numbers_[x] = closed;
    if (component.size() > 1) {
      solve_cycle(std::move(component));
    } else if (const auto defined = definitions_.find(component[0]); defined != definitions_.end()) {
      solved_.replace(defined->first, solved_(defined->second));
    }
  }

  void solve_cycle(std::vector<Expr> component) {
    std::ranges::sort(component, {}, [](Expr x) { return x->id; });
    std::vector<Expr> unknowns = component;
    // A linear scan that is part of the cycle is solved with it. As a function of the rest it would be dense.
    std::erase_if(unknowns, [&](Expr x) { return !definitions_.contains(x) && x->op != Op::linear_scan; });
    // The first of equal elements gives their step, and an unknown that only names a scan's element has none.
    std::ranges::stable_partition(unknowns, [](Expr x) { return x->op == Op::linear_scan; });
    const Distinct elements = distinct_elements(unknowns);
    const Expr all = concat(unknowns);
    const Expr carry = all->graph->input({elements.firsts.size()}, all->range);

    std::unordered_map<Expr, Expr> inside;
    for_each_part(unknowns, elements, carry, [&](Expr unknown, Expr part) { inside[unknown] = part; });
    const auto args_inside = [&](Expr x) {
      std::vector<Expr> args = x->args;
      for (Expr& arg : args) arg = inside.contains(arg) ? inside[arg] : solved_(arg);
      return args;
    };
    for (const Expr x : component) {
      if (!inside.contains(x)) inside.emplace(x, rebuild(x, args_inside(x)));
    }

    std::vector<Expr> steps;
    auto next = elements.firsts.begin();
    for (std::int32_t first = 0; const Expr unknown : unknowns) {
      const Expr step = unknown->op == Op::linear_scan
                            ? step_of_scan(unknown, args_inside(unknown), inside.at(unknown))
                            : inside.at(definitions_.at(unknown));
      Positions own;
      for (; next != elements.firsts.end() && index(*next - first) < unknown->size; ++next)
        own.push_back(*next - first);
      steps.push_back(gather(step, own, {own.size()}));
      first += position(unknown->size);
    }
    for_each_part(unknowns, elements, scan(carry, concat(steps)),
                  [&](Expr unknown, Expr part) { solved_.replace(unknown, part); });
  }

  /// Elements that are defined as one and the same, as at different lags of a series, are solved for once.
  Distinct distinct_elements(std::span<const Expr> unknowns) const {
    Positions origins;
    for (const Expr unknown : unknowns) {
      const Expr source = unknown->op == Op::linear_scan ? unknown : definitions_.at(unknown);
      for (std::size_t i = 0; i < unknown->size; ++i)
        std::ranges::copy(origin_of(source, position(i)), std::back_inserter(origins));
    }
    return distinct_rows(origins, origins.size() / 2);
  }

  /// `all` has each of the distinct `elements` of the unknowns.
  template <typename Use>
  static void for_each_part(std::span<const Expr> unknowns, const Distinct& elements, Expr all, Use use) {
    for (std::size_t first = 0; const Expr unknown : unknowns) {
      const auto place = [&](std::size_t i) { return elements.class_of[first + i]; };
      use(unknown, gather(all, tabulate(unknown->size, place), unknown->shape));
      first += unknown->size;
    }
  }

  std::unordered_map<Expr, Expr> definitions_;
  std::unordered_map<Expr, std::size_t> numbers_;
  std::vector<Expr> open_;
  std::vector<Visit> path_;
  Substitution solved_;
};

}  // namespace

std::vector<Expr> resolve(std::span<const Expr> unknowns, std::span<const Expr> definitions) {
  ensure(unknowns.size() == definitions.size(), "each unknown has a definition");
  Resolver resolver(unknowns, definitions);
  std::vector<Expr> solutions;
  for (const Expr unknown : unknowns) solutions.push_back(resolver.solution(unknown));
  return solutions;
}

}  // namespace bmi::graph
