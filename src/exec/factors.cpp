#include "exec/factors.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "graph/build.hpp"

namespace bmi::exec {
namespace {

using math::Fn;

/// What all the users of a task can apply to it at no cost for each row.
enum class Takes : std::uint8_t { nothing, sign, factor };

struct Demand {
  Takes takes = Takes::factor;
  bool exact = false;  ///< A whole number, such as a comparison or a floor, depends on its last digit.
};

bool is_product(const Task& task) { return task.fn == Fn::multiply || task.fn == Fn::chain; }
bool is_sum(const Task& task) { return task.fn == Fn::add || task.fn == Fn::subtract; }

/// Which operand of a task is a scalar, if one is.
std::optional<std::size_t> scalar_side(std::span<const Task> tasks, const Task& task) {
  for (std::size_t side = 0; side < task.args.size(); ++side) {
    if (tasks[task.args[side]].size == 1) return side;
  }
  return {};
}

/// What `user` can take from its arrays, when its own users take `onward`.
Takes taken_by(std::span<const Task> tasks, const Task& user, Takes onward) {
  if (user.method == Method::sum || (user.method == Method::scatter_add && user.size < user.rows))
    return Takes::factor;
  if (user.method != Method::map) return Takes::nothing;
  if (user.fn == Fn::negate) return Takes::factor;
  if (is_product(user) || user.fn == Fn::divide) return scalar_side(tasks, user) ? Takes::factor : onward;
  return is_sum(user) ? Takes::sign : Takes::nothing;
}

std::vector<Demand> demands_of(const Schedule& plan) {
  std::vector<Demand> demands(plan.tasks.size());
  for (const std::uint32_t output : plan.outputs) demands[output].takes = Takes::nothing;
  for (std::size_t i = demands.size(); i-- > 0;) {
    const Task& user = plan.tasks[i];
    if (user.method != Method::map) demands[i].takes = Takes::nothing;
    demands[i].exact |= user.node->range.whole;
    const Takes takes = taken_by(plan.tasks, user, demands[i].takes);
    for (const std::uint32_t arg : user.args) {
      demands[arg].takes = std::min(demands[arg].takes, takes);
      demands[arg].exact |= demands[i].exact;
    }
  }
  return demands;
}

/// The value of a task, times a factor that is still to be applied.
struct Scaled {
  std::uint32_t task;
  double factor = 1;
};

/// Writes the tasks again, in order.
class FactorMover {
 public:
  std::vector<Task> tasks;
  std::vector<Scaled> moved;  ///< For each of the old tasks.

  void rewrite(Task task, Demand demand) {
    std::array<double, 2> factors{1, 1};
    for (std::size_t k = 0; k < task.args.size(); ++k) {
      if (k < factors.size()) factors[k] = moved[task.args[k]].factor;
      task.args[k] = moved[task.args[k]].task;
    }
    const Scaled result = task.method == Method::map ? map(std::move(task), factors, demand.exact)
                                                     : Scaled{add(std::move(task)), factors[0]};
    const Takes needed = std::abs(result.factor) == 1 ? Takes::sign : Takes::factor;
    moved.push_back(demand.takes >= needed ? result : Scaled{applied(result)});
  }

 private:
  std::uint32_t add(Task task) {
    tasks.push_back(std::move(task));
    return static_cast<std::uint32_t>(tasks.size() - 1);
  }

  std::uint32_t applied(Scaled x) {
    if (x.factor == 1) return x.task;
    const std::size_t size = tasks[x.task].size;
    // A bare sign stays in sight, since functions of x and of -x share their work.
    const bool negates = x.factor == -1;
    if (!negates && is_product(tasks[x.task]) && tasks[x.task].method == Method::map) {
      Task product = tasks[x.task];
      if (const auto side = scalar_side(tasks, product)) {
        product.args[*side] = applied({product.args[*side], x.factor});
        return add(std::move(product));
      }
    }
    const bool in_pass = size > few;
    std::vector<std::uint32_t> args{x.task};
    if (!negates) args.push_back(add({.number = x.factor, .size = 1}));
    return add({.method = in_pass ? Method::map : Method::unrolled,
                .fn = negates ? Fn::negate : Fn::multiply,
                .size = size,
                .rows = in_pass ? size : 0,
                .args = std::move(args)});
  }

  /// The factor by which a product or a quotient scales its array, if its scalar is a constant that may move.
  /// One that is far from 1 stays, since it may be what keeps a later product from overflowing.
  std::optional<double> constant_factor(const Task& task, std::size_t side, bool exact) const {
    constexpr double greatest = 1e4;
    const graph::Expr scalar = tasks[task.args[side]].node;
    const std::optional<double> value = scalar ? graph::uniform_value(scalar) : std::nullopt;
    if (!value || (task.fn == Fn::divide && side == 0)) return {};
    const double size = std::abs(*value);
    if (!(size <= greatest && size >= 1 / greatest)) return {};
    // A count divided by 10 must not turn 3 into 0.30000000000000004.
    if (size != 1 && (exact || task.node->args[1 - side]->range.whole)) return {};
    return task.fn == Fn::divide ? 1 / *value : *value;
  }

  Scaled map(Task task, std::array<double, 2> factors, bool exact) {
    auto& [left, right] = factors;
    if (task.fn == Fn::negate) return {task.args[0], -left};
    if (is_sum(task)) {
      if (task.fn == Fn::subtract) right = -right;
      if (left < right) {
        std::swap(left, right);
        std::swap(task.args[0], task.args[1]);
      }
      task.fn = left == right ? Fn::add : Fn::subtract;
      return {add(std::move(task)), left};
    }
    const bool divides = task.fn == Fn::divide;
    if (!divides && !is_product(task)) return {add(std::move(task))};
    const double factor = divides ? left / right : left * right;
    const auto side = scalar_side(tasks, task);
    if (!side) return {add(std::move(task)), factor};
    if (const auto constant = constant_factor(task, *side, exact))
      return {task.args[1 - *side], factor * *constant};
    task.args[*side] = applied({task.args[*side], divides && side == 1 ? 1 / factor : factor});
    return {add(std::move(task))};
  }
};

void drop_unused(Schedule& plan) {
  std::vector<bool> used(plan.tasks.size());
  for (const std::uint32_t output : plan.outputs) used[output] = true;
  for (std::size_t i = used.size(); i-- > 0;) {
    if (!used[i]) continue;
    for (const std::uint32_t arg : plan.tasks[i].args) used[arg] = true;
  }
  std::vector<std::uint32_t> numbers(used.size());
  std::vector<Task> kept;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (!used[i]) continue;
    numbers[i] = static_cast<std::uint32_t>(kept.size());
    for (std::uint32_t& arg : kept.emplace_back(std::move(plan.tasks[i])).args) arg = numbers[arg];
  }
  plan.tasks = std::move(kept);
  for (std::uint32_t& output : plan.outputs) output = numbers[output];
}

}  // namespace

void move_factors(Schedule& plan) {
  const std::vector<Demand> demands = demands_of(plan);
  FactorMover mover;
  for (std::size_t i = 0; i < demands.size(); ++i) mover.rewrite(std::move(plan.tasks[i]), demands[i]);
  plan.tasks = std::move(mover.tasks);
  for (std::uint32_t& output : plan.outputs) output = mover.moved[output].task;
  drop_unused(plan);
}

}  // namespace bmi::exec
