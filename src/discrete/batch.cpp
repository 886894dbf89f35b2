#include "discrete/batch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "discrete/distinct.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"

namespace bmi::discrete {
namespace {

using graph::Op;

/// The most elements that any node may have over all the assignments.
constexpr std::size_t max_volume = std::size_t{1} << 25;

/// An op with no batched form is repeated for each distinct set of arguments, at most this often.
constexpr std::size_t max_copies = 256;

std::int32_t position(std::size_t index) { return static_cast<std::int32_t>(index); }
bool is_known(const Batched& x) { return x.values->op == Op::constant; }

/// Works out values that do not vary, and merges those that are equal.
Batched settled(Batched x) {
  if (x.values->varies) return x;
  const Values numbers = exec::evaluate(x.values);
  std::vector<double> used;
  Positions renamed(numbers->size(), -1);
  for (std::int32_t& at : x.at) {
    if (renamed[at] < 0) {
      renamed[at] = position(used.size());
      used.push_back((*numbers)[at]);
    }
    at = renamed[at];
  }
  const Distinct distinct = distinct_numbers(used);
  std::vector<double> kept;
  for (const std::int32_t first : distinct.firsts) kept.push_back(used[first]);
  for (std::int32_t& at : x.at) at = distinct.class_of[at];
  x.values = x.values->graph->constant({distinct.firsts.size()}, std::move(kept));
  return x;
}

/// An array that no assignment changes, with one position for each element.
Batched unchanging(Expr x) {
  const Expr moved = unshaped(x);
  const bool repeats = x->varies && (moved->op == Op::gather || moved->op == Op::broadcast);
  Batched result{flatten(repeats ? moved->args[0] : x), Positions(x->size)};
  if (repeats && moved->op == Op::gather) result.at = *moved->positions;
  for (std::size_t i = 0; !repeats && i < x->size; ++i) result.at[i] = position(i);
  return settled(std::move(result));
}

/// An array that the assignments change. If no element has more than one variable, it may be kept by the
/// states of that variable, which are far fewer than the assignments.
struct Changing {
  Batched batched;
  std::size_t count;                        ///< Of those states, or else of the assignments.
  std::vector<const std::int32_t*> states;  ///< For each element, its variable's under every assignment.
};

/// Reads where the elements of one argument are.
struct Argument {
  const Batched& batched;
  std::size_t element_step;
  std::size_t assignment_step;
  std::span<const std::int32_t* const> states;

  std::int32_t operator()(std::size_t element, std::size_t assignment) const {
    if (!states.empty()) assignment = states[element_step == 0 ? 0 : element][assignment];
    return batched.at[element * element_step + assignment * assignment_step];
  }
};

class Batcher {
 public:
  explicit Batcher(graph::Graph& graph) : graph_(graph) {}

  /// Adds `x` by `count` assignments, or by so many states if it has `states`.
  bool add(Expr x, std::size_t count, std::vector<const std::int32_t*> states, const auto& value_of_input) {
    count_ = count;
    is_by_states_ = !states.empty();
    Batched result = x->op == Op::input ? of_input(x, value_of_input) : derive(x);
    if (!result.values) return false;
    changing_[x] = {settled(std::move(result)), count, std::move(states)};
    return true;
  }

  void forget(Expr x) { changing_.erase(x); }
  Batched release(Expr x) { return std::move(changing_.at(x).batched); }

 private:
  Positions tabulate(std::size_t size, auto at) const {
    Positions result;
    result.reserve(size * count_);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t b = 0; b < count_; ++b) result.push_back(at(i, b));
    }
    return result;
  }

  Argument argument(Expr x) {
    const std::size_t step = x->size == 1 ? 0 : 1;
    if (const auto found = changing_.find(x); found != changing_.end()) {
      const auto& [batched, count, states] = found->second;
      return {batched, step * count, 1, std::span(states).first(is_by_states_ ? 0 : states.size())};
    }
    const auto [found, is_new] = unchanging_.try_emplace(x);
    if (is_new) found->second = unchanging(x);
    return {found->second, step, 0};
  }

  Batched of_input(Expr input, const auto& value_of) {
    std::vector<double> values;
    Positions at = tabulate(input->size, [&](std::size_t i, std::size_t b) {
      values.push_back(value_of(i, b));
      return position(values.size() - 1);
    });
    const Shape shape{values.size()};
    return {graph_.data(shape, share(std::move(values))), std::move(at)};
  }

  Batched derive(Expr x) {
    const Argument first = argument(x->args[0]);
    switch (x->op) {
      case Op::broadcast:
      case Op::reshape: return {first.batched.values, tabulate(x->size, first)};
      case Op::gather:
        return {first.batched.values,
                tabulate(x->size, [&](auto i, auto b) { return first((*x->positions)[i], b); })};
      case Op::concat: return of_concat(x);
      case Op::lookup: return of_lookup(x);
      case Op::elementwise:
        return x->fn == math::Fn::select && is_known(first.batched) ? of_known_choice(x) : by_items(x, 0, 0);
      case Op::sum_last:
      case Op::max_last: return by_items(x, 1, 0);
      case Op::matmul:
      case Op::cholesky:
      case Op::solve_lower:
      case Op::solve: return by_items(x, 2, 2);
      default: return by_wholes(x);
    }
  }

  Batched of_concat(Expr x) {
    std::vector<Expr> parts;
    Positions at;
    std::int32_t first = 0;
    for (const Expr arg : x->args) {
      const Argument part = argument(arg);
      for (const std::int32_t own : tabulate(arg->size, part)) at.push_back(first + own);
      first += position(parts.emplace_back(part.batched.values)->size);
    }
    return {graph::concat(parts), std::move(at)};
  }

  /// Each element is where `at` says among the values of `a` and then those of `b`.
  static Batched from_either(Expr a, Expr b, Positions at) {
    const auto is_in_a = [&](std::int32_t place) { return place < position(a->size); };
    if (std::ranges::all_of(at, is_in_a)) return {a, std::move(at)};
    return {graph::concat(std::array{a, b}), std::move(at)};
  }

  Batched of_known_choice(Expr x) {
    const Argument condition = argument(x->args[0]);
    const Argument a = argument(x->args[1]);
    const Argument b = argument(x->args[2]);
    const SharedNumbers& holds = *condition.batched.values->values;
    const std::int32_t skipped = position(a.batched.values->size);
    return from_either(a.batched.values, b.batched.values, tabulate(x->size, [&](auto i, auto k) {
                         return holds[condition(i, k)] != 0 ? a(i, k) : skipped + b(i, k);
                       }));
  }

  Batched of_lookup(Expr x) {
    const Argument table = argument(x->args[0]);
    const Argument places = argument(x->args[1]);
    const Expr values = table.batched.values;
    const auto size = static_cast<double>(x->args[0]->size);
    if (is_known(places.batched)) {
      const SharedNumbers& known = *places.batched.values->values;
      return from_either(values, graph_.constant({1}, {std::nan("")}), tabulate(x->size, [&](auto i, auto b) {
                           const double place = known[places(i, b)];
                           return place >= 0 && place < size ? table(static_cast<std::size_t>(place), b)
                                                             : position(values->size);
                         }));
    }
    if (table.assignment_step == 0)
      return {lookup(x->args[0], places.batched.values), tabulate(x->size, places)};

    const Shape shape{x->size * count_};
    const Positions entries = tabulate(x->args[0]->size, table);
    const Positions assignments = tabulate(x->size, [](auto, auto b) { return position(b); });
    const Expr place =
        gather(places.batched.values, tabulate(x->size, places), shape) * static_cast<double>(count_) +
        graph_.constant(shape, {assignments.begin(), assignments.end()});
    return {lookup(gather(values, entries, {entries.size()}), place),
            tabulate(x->size, [&](auto i, auto b) { return position(i * count_ + b); })};
  }

  /// An op's distinct sets of arguments, when it works on `items` runs of each in turn.
  struct Items {
    Distinct distinct;
    std::vector<Expr> args;  ///< With a row for each set.
  };

  std::optional<Items> distinct_items(Expr x, std::size_t items) {
    std::vector<Argument> args;
    Shape widths;
    std::size_t key_width = 0;
    for (const Expr arg : x->args) {
      args.push_back(argument(arg));
      widths.push_back(arg->size == 1 ? 1 : arg->size / items);
    }
    // With one item, an argument that does not change cannot tell one set from another.
    const auto tells = [&](std::size_t k) { return items > 1 || args[k].assignment_step != 0; };
    for (std::size_t k = 0; k < args.size(); ++k) key_width += tells(k) ? widths[k] : 0;
    if (items * count_ * key_width > 3 * max_volume) return {};

    const auto append = [&](Positions& to, std::size_t k, std::size_t item, std::size_t b) {
      for (std::size_t i = 0; i < widths[k]; ++i) to.push_back(args[k](item * widths[k] + i, b));
    };
    Positions keys;
    keys.reserve(items * count_ * key_width);
    for (std::size_t item = 0; item < items; ++item) {
      for (std::size_t b = 0; b < count_; ++b) {
        for (std::size_t k = 0; k < args.size(); ++k) {
          if (tells(k)) append(keys, k, item, b);
        }
      }
    }
    Items result{distinct_rows(keys, items * count_)};
    const std::size_t sets = result.distinct.firsts.size();
    for (std::size_t k = 0; k < args.size(); ++k) {
      if (sets * widths[k] > max_volume) return {};
      Positions at;
      for (const std::int32_t first : result.distinct.firsts) append(at, k, first / count_, first % count_);
      result.args.push_back(gather(args[k].batched.values, std::move(at), {sets, widths[k]}));
    }
    return result;
  }

  Batched from_items(Expr x, Expr values, const Distinct& distinct) const {
    const std::size_t width = values->size / distinct.firsts.size();
    return {flatten(values), tabulate(x->size, [&](auto i, auto b) {
              return position(distinct.class_of[i / width * count_ + b] * width + i % width);
            })};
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
      shape.insert(shape.begin(), items->distinct.firsts.size());
      items->args[k] = reshape(items->args[k], shape);
    }
    return from_items(x, rebuild(x, items->args), items->distinct);
  }

  Batched by_wholes(Expr x) {
    const std::optional<Items> items = distinct_items(x, 1);
    if (!items) return {};
    const std::size_t sets = items->distinct.firsts.size();
    if (x->op == Op::scatter_add) {
      Positions places;
      for (std::size_t set = 0; set < sets; ++set) {
        for (const std::int32_t place : *x->positions) places.push_back(position(set * x->size) + place);
      }
      return from_items(x, scatter_add(items->args[0], std::move(places), {sets * x->size}), items->distinct);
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
    return from_items(x, graph::concat(copies), items->distinct);
  }

  graph::Graph& graph_;
  std::size_t count_ = 0;  ///< This and the next are of the node being added.
  bool is_by_states_ = false;
  std::unordered_map<Expr, Changing> changing_;
  std::unordered_map<Expr, Batched> unchanging_;
};

/// For each element of `x`, the states of its only variable. Empty if one has more.
std::vector<const std::int32_t*> states_of_elements(Expr x, Scopes& scopes, const Assignments& assignments) {
  std::vector<const std::int32_t*> states;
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
  const std::size_t count = assignments.count;
  const std::vector<Expr> nodes = graph::dependents({&x, 1}, inputs);
  if (nodes.empty()) return unchanging(repeat_after(x, {count}));
  const std::size_t most_states = assignments.states.empty() ? 1 : std::ranges::max(assignments.states) + 1;

  std::unordered_map<Expr, Expr> last_user;
  std::unordered_set<Expr> by_assignments;
  for (const Expr node : nodes) {
    for (const Expr arg : node->args) last_user[arg] = node;
    if (most_states == count || node == x ||
        std::ranges::any_of(node->args, [&](Expr arg) { return by_assignments.contains(arg); }) ||
        states_of_elements(node, scopes, assignments).empty()) {
      by_assignments.insert(node);
    }
    if (node->size > max_volume / (by_assignments.contains(node) ? count : most_states)) return {};
  }
  std::unordered_map<Expr, std::size_t> first_variables;
  for (std::size_t first = 0; const Expr input : inputs)
    first_variables[input] = std::exchange(first, first + input->size);

  Batcher batcher(*x->graph);
  for (const Expr node : nodes) {
    const bool by_states = !by_assignments.contains(node);
    const auto value_of_input = [&](std::size_t element, std::size_t b) {
      const std::size_t variable = first_variables.at(node) + element;
      const std::int32_t colour = assignments.colours[variable];
      return assignments.value(variable, colour < 0  ? 0
                                         : by_states ? position(b)
                                                     : assignments.states[colour * count + b]);
    };
    if (!(by_states
              ? batcher.add(node, most_states, states_of_elements(node, scopes, assignments), value_of_input)
              : batcher.add(node, count, {}, value_of_input))) {
      return {};
    }
    for (const Expr arg : node->args) {
      if (last_user.at(arg) == node) batcher.forget(arg);
    }
  }
  return batcher.release(x);
}

}  // namespace bmi::discrete
