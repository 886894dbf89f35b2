#include "discrete/batch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "discrete/elements.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::discrete {
namespace {

using graph::Op;
using graph::position;

/// The most that the kinds of any node, times the assignments, may come to.
constexpr std::size_t max_volume = std::size_t{1} << 25;

/// An op with no batched form is repeated for each distinct set of arguments, at most this often.
constexpr std::size_t max_copies = 256;

/// For each element, the states of its only variable under every assignment.
using States = std::vector<const std::int32_t*>;

/// An array that the assignments change. If no element has more than one variable, it may be kept by the
/// states of that variable, which are far fewer than the assignments.
struct Changing {
  Batched batched;
  std::size_t count;  ///< Of those states, or else of the assignments.
  States states;
};

class Batcher {
 public:
  Batcher(graph::Graph& graph, std::span<const Expr> inputs, const Assignments& assignments)
      : graph_(graph), assignments_(assignments) {
    for (std::size_t first = 0; const Expr input : inputs)
      first_variables_[input] = std::exchange(first, first + input->size);
  }

  /// The nodes that `x` is worked out from.
  std::vector<Expr> operands_of(Expr x) const {
    return x->op == Op::lookup ? std::vector{x->args[0], reach_in(x).choice} : x->args;
  }

  /// Adds `x` by `count` assignments, or by so many states if it has `states`.
  bool add(Expr x, std::size_t count, States states) {
    count_ = count;
    is_by_states_ = !states.empty();
    Batched result = derive(x);
    if (!result.values) return false;
    changing_[x] = {settled(std::move(result)), count, std::move(states)};
    return true;
  }

  void forget(Expr x) { changing_.erase(x); }
  Batched release(Expr x) { return std::move(changing_.at(x).batched); }

 private:
  bool fits(std::size_t kinds) const { return kinds <= max_volume / count_; }

  Positions tabulate(std::size_t size, auto at) const {
    Positions result;
    result.reserve(size * count_);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t b = 0; b < count_; ++b) result.push_back(at(i, b));
    }
    return result;
  }

  Positions tabulate(const Distinct& kinds, auto at) const {
    return tabulate(kinds.firsts.size(),
                    [&](std::size_t kind, std::size_t b) { return at(kinds.firsts[kind], b); });
  }

  /// Works out the first element of each kind. It has no values if there are too many.
  Batched tabulated(Expr values, Distinct kinds, auto at) const {
    if (!fits(kinds.firsts.size())) return {};
    Positions places = tabulate(kinds, at);
    return {values, std::move(places), std::move(kinds.class_of)};
  }

  Argument argument(Expr x) {
    const std::size_t step = x->size == 1 ? 0 : 1;
    if (const auto found = changing_.find(x); found != changing_.end()) {
      const auto& [batched, count, states] = found->second;
      return {batched, step, count, std::span(states).first(is_by_states_ ? 0 : states.size())};
    }
    const auto [found, is_new] = unchanging_.try_emplace(x);
    if (is_new) found->second = unchanging(x);
    return {found->second, step, 0};
  }

  Batched derive(Expr x) {
    switch (x->op) {
      case Op::input: return of_input(x);
      case Op::broadcast:
      case Op::reshape: return moved(x->args[0], x->size, [](std::size_t i) { return i; });
      case Op::gather: return moved(x->args[0], x->size, [&](std::size_t i) { return (*x->positions)[i]; });
      case Op::concat: return of_concat(x);
      case Op::lookup: return of_lookup(x);
      case Op::elementwise:
        return x->fn == math::Fn::select && is_known(argument(x->args[0]).batched) ? of_known_choice(x)
                                                                                   : by_items(x, 0, 0);
      case Op::sum_last:
      case Op::max_last: return by_items(x, 1, 0);
      case Op::matmul:
      case Op::cholesky:
      case Op::solve_lower:
      case Op::solve: return by_items(x, 2, 2);
      default: return by_wholes(x);
    }
  }

  Batched of_input(Expr input) {
    const std::size_t first = first_variables_.at(input);
    std::vector<double> values;
    const auto assigned = [&](std::size_t element, std::size_t b) {
      const std::int32_t colour = assignments_.colours[first + element];
      const std::int32_t state = colour < 0      ? 0
                                 : is_by_states_ ? position(b)
                                                 : assignments_.states[colour * count_ + b];
      values.push_back(assignments_.value(first + element, state));
      return position(values.size() - 1);
    };
    Batched result = tabulated(
        input, kinds_by(input->size, [&](std::size_t i) { return assignments_.kind_of[first + i]; }),
        assigned);
    const Shape shape{values.size()};
    if (result.values) result.values = graph_.data(shape, share(std::move(values)));
    return result;
  }

  /// The elements place(0), place(1), ... of `x`.
  Batched moved(Expr x, std::size_t size, auto place) {
    const Argument source = argument(x);
    return tabulated(source.batched.values,
                     kinds_by(size, [&](std::size_t i) { return source.kind(place(i)); }),
                     [&](std::size_t i, std::size_t b) { return source(place(i), b); });
  }

  Batched of_concat(Expr x) {
    std::vector<Expr> parts;
    Batched all;
    std::int32_t first = 0;
    for (const Expr arg : x->args) {
      const Batched part = moved(arg, arg->size, [](std::size_t i) { return i; });
      const std::size_t kinds = all.at.size() / count_;
      if (!part.values || !fits(kinds + part.at.size() / count_)) return {};
      for (const std::int32_t kind : part.kind_of) all.kind_of.push_back(position(kinds) + kind);
      for (const std::int32_t own : part.at) all.at.push_back(first + own);
      first += position(parts.emplace_back(part.values)->size);
    }
    all.values = graph::concat(parts);
    return all;
  }

  /// Its positions may run on past its values, into `more`.
  static Batched extended(Batched x, Expr more) {
    const auto is_beyond = [&](std::int32_t place) { return place >= position(x.values->size); };
    if (std::ranges::any_of(x.at, is_beyond)) x.values = graph::concat(std::array{x.values, more});
    return x;
  }

  Batched of_known_choice(Expr x) {
    const Argument condition = argument(x->args[0]);
    const Argument a = argument(x->args[1]);
    const Argument b = argument(x->args[2]);
    const SharedNumbers& holds = *condition.batched.values->values;
    const std::int32_t skipped = position(a.batched.values->size);
    const auto chosen = [&](std::size_t i, std::size_t k) {
      return holds[condition(i, k)] != 0 ? a(i, k) : skipped + b(i, k);
    };
    return extended(
        tabulated(a.batched.values, kinds_by(x->size, kind_in(condition), kind_in(a), kind_in(b)), chosen),
        b.batched.values);
  }

  /// The starts of a lookup's rows would make every element a kind of its own, so they are set apart where
  /// the assignments decide the rest.
  Reach reach_in(Expr lookup) const {
    const Reach reach = Reach::of(lookup->args[1]);
    const bool is_decided = std::ranges::all_of(graph::inputs_of(reach.choice),
                                                [&](Expr x) { return first_variables_.contains(x); });
    return is_decided ? reach : Reach{graph_.constant(0), lookup->args[1]};
  }

  Batched of_lookup(Expr x) {
    const Reach reach = reach_in(x);
    const Argument table = argument(x->args[0]);
    const Argument choice = argument(reach.choice);
    if (!is_known(choice.batched)) return of_unknown_lookup(x, table, choice);

    const Argument start = argument(reach.start);
    const SharedNumbers& starts = *start.batched.values->values;
    const SharedNumbers& choices = *choice.batched.values->values;
    const std::size_t size = x->args[0]->size;
    const Positions rows = kinds_of_rows(table, size, starts, reach.range);
    const auto entry = [&](std::size_t i, std::size_t b) {
      const double place = starts[start(i, b)] + choices[choice(i, b)];
      return place >= 0 && place < static_cast<double>(size) ? table(static_cast<std::size_t>(place), b)
                                                             : position(table.batched.values->size);
    };
    Distinct kinds = kinds_by(x->size, kind_in(choice), [&](std::size_t i) { return rows[start.kind(i)]; });
    return extended(tabulated(table.batched.values, std::move(kinds), entry),
                    graph_.constant({1}, {std::nan("")}));
  }

  Batched of_unknown_lookup(Expr x, const Argument& table, const Argument& places) const {
    Distinct kinds = kinds_by(x->size, kind_in(places));
    if (!table.changes())
      return tabulated(lookup(x->args[0], places.batched.values), std::move(kinds), places);
    if (!fits(std::max(kinds.firsts.size(), x->args[0]->size))) return {};

    const Shape shape{kinds.firsts.size() * count_};
    const Positions entries = tabulate(x->args[0]->size, table);
    const Positions assignments = tabulate(kinds, [](auto, auto b) { return position(b); });
    const Expr place =
        gather(places.batched.values, tabulate(kinds, places), shape) * static_cast<double>(count_) +
        graph_.constant(shape, {assignments.begin(), assignments.end()});
    return {lookup(gather(table.batched.values, entries, {entries.size()}), place),
            graph::tabulate(shape[0], [](std::size_t i) { return i; }), std::move(kinds.class_of)};
  }

  /// An op that works on some runs of each argument in turn, its *items*.
  struct Items {
    Distinct kinds;          ///< Of the items.
    Distinct sets;           ///< Of arguments, over each kind under each assignment.
    std::vector<Expr> args;  ///< With a row for each set.
  };

  std::optional<Items> distinct_items(Expr x, std::size_t items) {
    std::vector<Argument> args;
    Shape widths;
    for (const Expr arg : x->args) {
      args.push_back(argument(arg));
      widths.push_back(arg->size == 1 ? 1 : arg->size / items);
    }
    Positions keys;
    for (std::size_t item = 0; item < items; ++item) {
      for (std::size_t k = 0; k < args.size(); ++k) {
        for (std::size_t i = 0; i < widths[k]; ++i) keys.push_back(args[k].kind(item * widths[k] + i));
      }
    }
    Items result{distinct_rows(keys, items)};
    const Positions& examples = result.kinds.firsts;

    // With one kind of item, an argument that does not change cannot tell one set from another.
    const auto tells = [&](std::size_t k) { return examples.size() > 1 || args[k].changes(); };
    std::size_t key_width = 0;
    for (std::size_t k = 0; k < args.size(); ++k) key_width += tells(k) ? widths[k] : 0;
    if (examples.size() * count_ * key_width > 3 * max_volume || !fits(examples.size() * (x->size / items)))
      return {};

    const auto append = [&](Positions& to, std::size_t k, std::size_t item, std::size_t b) {
      for (std::size_t i = 0; i < widths[k]; ++i) to.push_back(args[k](item * widths[k] + i, b));
    };
    keys.clear();
    keys.reserve(examples.size() * count_ * key_width);
    for (const std::int32_t item : examples) {
      for (std::size_t b = 0; b < count_; ++b) {
        for (std::size_t k = 0; k < args.size(); ++k) {
          if (tells(k)) append(keys, k, item, b);
        }
      }
    }
    result.sets = distinct_rows(keys, examples.size() * count_);
    const std::size_t sets = result.sets.firsts.size();
    for (std::size_t k = 0; k < args.size(); ++k) {
      if (sets * widths[k] > max_volume) return {};
      Positions at;
      for (const std::int32_t first : result.sets.firsts)
        append(at, k, examples[first / count_], first % count_);
      result.args.push_back(gather(args[k].batched.values, std::move(at), {sets, widths[k]}));
    }
    return result;
  }

  Batched from_items(Expr x, Expr values, const Items& items) const {
    const std::size_t width = values->size / items.sets.firsts.size();
    const auto place = [&](std::size_t kind, std::size_t b) {
      return position(items.sets.class_of[kind / width * count_ + b] * width + kind % width);
    };
    const auto kind = [&](std::size_t i) { return items.kinds.class_of[i / width] * width + i % width; };
    return {flatten(values), tabulate(items.kinds.firsts.size() * width, place),
            graph::tabulate(x->size, kind)};
  }

  /// For an op that turns the last `rank` axes of its arguments into the last `own_rank` of its own.
  Batched by_items(Expr x, std::size_t rank, std::size_t own_rank) {
    const auto last_axes = [](Expr y, std::size_t count) {
      return Shape(y->shape.end() - static_cast<std::ptrdiff_t>(count), y->shape.end());
    };
    std::optional<Items> items = distinct_items(x, x->size / size_of(last_axes(x, own_rank)));
    if (!items) return {};
    for (std::size_t k = 0; k < x->args.size(); ++k) {
      Shape shape = last_axes(x->args[k], rank);
      shape.insert(shape.begin(), items->sets.firsts.size());
      items->args[k] = reshape(items->args[k], shape);
    }
    return from_items(x, rebuild(x, items->args), *items);
  }

  Batched by_wholes(Expr x) {
    const std::optional<Items> items = distinct_items(x, 1);
    if (!items) return {};
    const std::size_t sets = items->sets.firsts.size();
    if (x->op == Op::scatter_add) {
      Positions places;
      for (std::size_t set = 0; set < sets; ++set) {
        for (const std::int32_t place : *x->positions) places.push_back(position(set * x->size) + place);
      }
      return from_items(x, scatter_add(items->args[0], std::move(places), {sets * x->size}), *items);
    }
    if (sets > max_copies) return {};
    std::vector<Expr> copies;
    for (std::size_t set = 0; set < sets; ++set) {
      std::vector<Expr> args = x->args;
      for (std::size_t k = 0; k < args.size(); ++k) {
        if (changing_.contains(args[k])) args[k] = slice(items->args[k], set * args[k]->size, args[k]->shape);
      }
      copies.push_back(rebuild(x, args));
    }
    return from_items(x, graph::concat(copies), *items);
  }

  graph::Graph& graph_;
  const Assignments& assignments_;
  std::unordered_map<Expr, std::size_t> first_variables_;  ///< By input.
  std::size_t count_ = 0;                                  ///< This and the next are of the node being added.
  bool is_by_states_ = false;
  std::unordered_map<Expr, Changing> changing_;
  std::unordered_map<Expr, Batched> unchanging_;
};

/// Empty if some element of `x` has more than one variable.
States states_of_elements(Expr x, Scopes& scopes, const Assignments& assignments) {
  States states;
  for (const std::int32_t id : scopes.of(x)) {
    if (id == Scopes::wide || scopes[id].size() > 1) return {};
    const std::int32_t colour = id == Scopes::none ? 0 : std::max(0, assignments.colours[scopes[id][0]]);
    states.push_back(&assignments.states[colour * assignments.count]);
  }
  return states;
}

}  // namespace

std::optional<Batched> batch(Expr x, std::span<const Expr> inputs, Scopes& scopes,
                             const Assignments& assignments) {
  std::vector<Expr> nodes = graph::dependents({&x, 1}, inputs);
  if (nodes.empty()) {
    Batched result = unchanging(repeat_after(x, {assignments.count}));
    result.kind_of = graph::tabulate(x->size, [](std::size_t i) { return i; });
    return result;
  }
  Batcher batcher(*x->graph, inputs, assignments);
  std::unordered_map<Expr, Expr> last_user{{x, {}}};
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (!last_user.contains(*node)) continue;
    for (const Expr operand : batcher.operands_of(*node)) last_user.try_emplace(operand, *node);
  }
  std::erase_if(nodes, [&](Expr node) { return !last_user.contains(node); });

  const std::size_t most_states = assignments.states.empty() ? 1 : std::ranges::max(assignments.states) + 1;
  std::unordered_set<Expr> by_assignments;
  for (const Expr node : nodes) {
    const std::vector<Expr> operands = batcher.operands_of(node);
    const bool may_go_by_states =
        most_states < assignments.count && node != x &&
        std::ranges::none_of(operands, [&](Expr operand) { return by_assignments.contains(operand); });
    States states = may_go_by_states ? states_of_elements(node, scopes, assignments) : States();
    const std::size_t count = states.empty() ? assignments.count : most_states;
    if (states.empty()) by_assignments.insert(node);
    if (!batcher.add(node, count, std::move(states))) return {};
    for (const Expr operand : operands) {
      if (last_user.at(operand) == node) batcher.forget(operand);
    }
  }
  return batcher.release(x);
}

}  // namespace bmi::discrete
