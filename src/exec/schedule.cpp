#include "exec/schedule.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <unordered_map>

#include "exec/array_steps.hpp"
#include "exec/factors.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/structure.hpp"

namespace bmi::exec {
namespace {

using graph::Expr;
using graph::Op;

/// Up to this many elements, an array that only moves or adds them is left to the tape, where moves are free.
constexpr std::size_t several = 8;

bool is_consecutive(const Positions& positions) {
  return std::adjacent_find(positions.begin(), positions.end(), [](auto a, auto b) { return b != a + 1; }) ==
         positions.end();
}

class TaskMaker {
 public:
  explicit TaskMaker(Usage usage) : usage_(usage) {}

  std::vector<Task> tasks;

  std::uint32_t task_for(Expr root) {
    stack_.emplace_back(root, 0);
    while (!stack_.empty()) {
      const auto [node, next] = stack_.back();
      if (next == 0 && made_.contains(node)) {
        stack_.pop_back();
      } else if (next < node->args.size() && !is_known(node)) {
        ++stack_.back().second;
        stack_.emplace_back(node->args[next], 0);
      } else {
        made_.emplace(node, make(node));
        stack_.pop_back();
      }
    }
    return made_.at(root);
  }

 private:
  bool is_known(Expr node) const {
    if (node->op == Op::input) return false;
    if (node->op == Op::constant || node->op == Op::data || node->size == 0) return true;
    return usage_ == Usage::often && !node->varies && node->op != Op::broadcast && node->op != Op::reshape;
  }

  std::uint32_t make(Expr node) {
    Task task{.node = node, .size = node->size, .positions = node->positions};
    if (!is_known(node)) {
      for (const Expr arg : node->args) task.args.push_back(made_.at(arg));
      if (is_its_argument(task)) return task.args[0];
      if (node->op == Op::solve_lower && is_identity_matrix(node->args[0])) return task.args[1];
      choose_method(task);
    }
    tasks.push_back(std::move(task));
    return static_cast<std::uint32_t>(tasks.size() - 1);
  }

  bool is_its_argument(const Task& task) const {
    const Op op = task.node->op;
    return op == Op::reshape || op == Op::broadcast || (op == Op::gather && tasks[task.args[0]].size == 1) ||
           (op == Op::elementwise && task.node->fn == math::Fn::frozen);
  }

  void choose_method(Task& task) const {
    const Expr node = task.node;
    const std::size_t first_size = node->args.empty() ? 0 : node->args[0]->size;
    const auto in_pass = [&](Method method, std::size_t rows) {
      task.method = method;
      task.rows = rows;
    };
    task.method = Method::unrolled;
    switch (node->op) {
      case Op::input: task.method = Method::input; break;
      case Op::scan: task.method = Method::scan; break;
      case Op::elementwise:
        task.fn = node->fn;
        if (std::ranges::all_of(task.args, [&](auto arg) { return tasks[arg].size == 1; })) task.size = 1;
        if (task.size > few) in_pass(Method::map, task.size);
        break;
      case Op::gather:
        if (is_consecutive(*node->positions)) {
          task.method = Method::view;
        } else if (task.size > (tasks[task.args[0]].method == Method::unrolled ? several : few) ||
                   (usage_ == Usage::once && first_size > several)) {
          in_pass(Method::gather, task.size);
        }
        break;
      case Op::scatter_add:
        if (first_size > few || (first_size > 0 && task.size > several))
          in_pass(Method::scatter_add, first_size);
        break;
      case Op::sum_last:
        if (task.size == 1 && first_size > few && (first_size > several || tasks[task.args[0]].rows > 0)) {
          in_pass(Method::sum, first_size);
          break;
        }
        [[fallthrough]];
      case Op::max_last:
        if (std::max(first_size, task.size) > several) task.method = Method::whole_array;
        break;
      case Op::concat:
        if (task.size > std::max(several, 2 * node->args.size())) task.method = Method::whole_array;
        break;
      case Op::matmul:
        if (operation_count(node) > 2 * several || task.size > several) choose_product(task);
        break;
      case Op::lookup:
      case Op::deposit:
        task.method = Method::whole_array;
        // A pass may read past its source, for which only an array in the machine's memory has room.
        if (node->args[0]->varies && tasks[task.args[0]].size > 1 && node->args[1]->size > several &&
            (task.positions = known_positions(node))) {
          in_pass(node->op == Op::lookup ? Method::gather : Method::scatter_add, task.positions->size());
          task.args.pop_back();
        }
        break;
      default: task.method = Method::whole_array;
    }
  }

  /// Those of a `lookup` or a `deposit`, if the data decide them and all are in range.
  graph::SharedPositions known_positions(Expr node) const {
    const Expr places = node->args[1];
    if (usage_ == Usage::once || places->varies) return nullptr;
    const std::size_t size = node->op == Op::lookup ? node->args[0]->size : node->size;
    const Values values = evaluate(places);
    if (!std::ranges::all_of(*values, [&](double place) { return is_position(place, size); })) return nullptr;
    return graph::share(Positions(values->begin(), values->end()));
  }

  void choose_product(Task& task) const {
    constexpr std::size_t tall = 16;
    const Expr node = task.node;
    task.method = Method::whole_array;
    if (usage_ == Usage::once || batch_size(node) != 1) return;
    const ProductSize size = product_size(node);
    for (const std::size_t side : {0, 1}) {
      const Expr matrix = node->args[side];
      const Task& source = tasks[task.args[side]];
      const bool times_vector = (side == 0 ? size.columns : size.rows) == 1;
      if (!times_vector || source.method != Method::known || source.size != matrix->size) continue;
      const std::size_t rows = matrix->shape[matrix->shape.size() - 2];
      if (rows < tall || matrix->size == 0) continue;
      const bool sums_over_rows = side == 0 ? node->transpose_left : !node->transpose_right;
      task.method = sums_over_rows ? Method::tall_transposed_product : Method::tall_product;
      task.rows = rows;
      task.args = {task.args[1 - side], task.args[side]};
      return;
    }
  }

  Usage usage_;
  std::unordered_map<Expr, std::uint32_t> made_;
  std::vector<std::pair<Expr, std::size_t>> stack_;
};

bool gives_rows(const Task& task) {
  return task.method == Method::map || task.method == Method::gather || task.method == Method::tall_product;
}

/// Whether `user` can take `arg` a block at a time, as it is made.
bool flows(const Task& arg, const Task& user) {
  return gives_rows(arg) && arg.rows == user.rows && user.method != Method::gather &&
         user.method != Method::tall_product;
}

/// How many stages must separate a task from its user.
std::uint32_t delay(const Task& arg, const Task& user) { return arg.rows > 0 && !flows(arg, user) ? 1 : 0; }

/// Everything goes as early as it can. Then columns are put off until they are wanted, so that they join the
/// pass of their users and need not be stored.
void assign_stages(Schedule& plan) {
  std::vector<Task>& tasks = plan.tasks;
  for (Task& task : tasks) {
    for (const std::uint32_t arg : task.args) {
      task.stage = std::max(task.stage, tasks[arg].stage + delay(tasks[arg], task));
    }
  }
  constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> latest(tasks.size(), never);
  std::vector<std::uint32_t> first_flow(tasks.size(), never);
  for (std::size_t i = tasks.size(); i-- > 0;) {
    Task& task = tasks[i];
    if (first_flow[i] != never && first_flow[i] == latest[i]) task.stage = latest[i];
    for (const std::uint32_t arg : task.args) {
      latest[arg] = std::min(latest[arg], task.stage - delay(tasks[arg], task));
      if (flows(tasks[arg], task)) first_flow[arg] = std::min(first_flow[arg], task.stage);
    }
  }
}

void count_uses(Schedule& plan) {
  for (const Task& user : plan.tasks) {
    for (const std::uint32_t index : user.args) {
      Task& arg = plan.tasks[index];
      ++arg.uses;
      if (arg.stage != user.stage || !flows(arg, user)) arg.escapes = true;
    }
  }
  for (const std::uint32_t output : plan.outputs) plan.tasks[output].escapes = true;
}

}  // namespace

Schedule schedule(std::span<const Expr> outputs, Usage usage) {
  TaskMaker maker(usage);
  Schedule plan;
  for (const Expr output : outputs) plan.outputs.push_back(maker.task_for(output));
  plan.tasks = std::move(maker.tasks);
  if (usage == Usage::often) move_factors(plan);
  assign_stages(plan);
  count_uses(plan);
  return plan;
}

}  // namespace bmi::exec
