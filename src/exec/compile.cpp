#include "exec/compile.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "exec/array_steps.hpp"
#include "exec/fuse.hpp"
#include "exec/places.hpp"

namespace bmi::exec {
namespace {

using graph::Expr;
using graph::Op;

/// By stage and pass. Outside a pass, like instructions that do not wait for each other come together, so
/// that the processor can foresee a long tape and overlap its work.
std::vector<std::uint32_t> order_of(std::span<const Task> tasks) {
  std::vector<std::uint32_t> depths(tasks.size());
  std::vector<std::tuple<std::uint32_t, std::size_t, std::uint32_t, math::Fn, std::uint32_t>> keys;
  keys.reserve(tasks.size());
  for (std::uint32_t i = 0; i < tasks.size(); ++i) {
    const Task& task = tasks[i];
    for (const std::uint32_t arg : task.args) depths[i] = std::max(depths[i], depths[arg] + 1);
    keys.emplace_back(task.stage, task.rows, task.rows > 0 ? i : depths[i], task.fn.value_or(math::Fn{}), i);
  }
  std::ranges::sort(keys);
  std::vector<std::uint32_t> order(keys.size());
  std::ranges::transform(keys, order.begin(), [](const auto& key) { return std::get<4>(key); });
  return order;
}

class Compiler {
 public:
  Compiler(Code& code, std::span<const Expr> outputs, Usage usage)
      : code_(code), usage_(usage), plan_(schedule(outputs, usage)), places_(code, plan_.tasks) {}

  void place_inputs(std::span<const Expr> inputs) {
    std::unordered_map<Expr, Address> addresses;
    for (const Expr input : inputs) {
      const Address address{input->size == 1 ? code_.reserve(1) : code_.reserve_array(input->size)};
      code_.inputs.push_back({address, input->size});
      addresses.emplace(input, address);
    }
    inputs_end_ = code_.memory_size;
    for (std::uint32_t i = 0; i < plan_.tasks.size(); ++i) {
      if (plan_.tasks[i].method != Method::input) continue;
      const auto found = addresses.find(plan_.tasks[i].node);
      ensure(found != addresses.end(), "a program is given every input that it depends on");
      places_.set(i, found->second);
    }
  }

  void place_constants() {
    std::vector<std::uint32_t> known;
    std::vector<Expr> nodes;
    for (std::uint32_t i = 0; i < plan_.tasks.size(); ++i) {
      if (plan_.tasks[i].method != Method::known || plan_.tasks[i].size == 0) continue;
      if (plan_.tasks[i].node) {
        known.push_back(i);
        nodes.push_back(plan_.tasks[i].node);
      } else {
        places_.set(i, Address{code_.preset({&plan_.tasks[i].number, 1})});
      }
    }
    const std::vector<Values> values = fold(nodes, code_.kernels);
    for (std::size_t k = 0; k < known.size(); ++k)
      places_.set(known[k], Address{.constant = code_.keep(values[k])});
  }

  void append_tasks() {
    const auto turn = [&](std::uint32_t i) { return std::pair(plan_.tasks[i].stage, plan_.tasks[i].rows); };
    const std::vector<std::uint32_t> order = order_of(plan_.tasks);
    Fuser fuser(code_, plan_.tasks, places_, usage_);
    for (auto first = order.begin(); first != order.end();) {
      const auto last =
          std::find_if(first, order.end(), [&](std::uint32_t i) { return turn(i) != turn(*first); });
      if (plan_.tasks[*first].rows > 0) {
        fuser.append_pass({first, last});
      } else {
        std::for_each(first, last, [&](std::uint32_t i) { append(i); });
      }
      first = last;
    }
    code_.cost += static_cast<double>(code_.tape.size());
    for (const Task& task : plan_.tasks) {
      if (task.rows > 0 || task.method == Method::whole_array)
        code_.cost += task.node ? operation_count(task.node) : static_cast<double>(task.rows);
    }
  }

  void place_outputs(std::span<const Expr> outputs) {
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const std::size_t size = outputs[k]->size;
      Address address = places_.array(plan_.outputs[k], size);
      // An output must not change when the next inputs are written.
      if (!address.constant && address.slot + size > zero_slot + 1 && address.slot < inputs_end_) {
        const Slot copy = code_.reserve(size);
        code_.append([=](double* memory) { std::copy_n(memory + address.slot, size, memory + copy); });
        address = {copy};
      }
      code_.outputs.push_back({address, size});
    }
    code_.reserve(overrun);
  }

 private:
  std::vector<Elements> elements_of_args(const Task& task) {
    std::vector<Elements> args;
    for (const std::uint32_t arg : task.args) args.push_back(places_.elements(arg));
    return args;
  }

  void append(std::uint32_t index) {
    const Task& task = plan_.tasks[index];
    const Expr node = task.node;
    if (task.method == Method::view) {
      places_.set_view(index, task.args[0], node->positions->front());
    } else if (task.fn) {
      places_.set(index, unroll_elementwise(code_, *task.fn, task.size, elements_of_args(task)));
    } else if (task.method == Method::unrolled) {
      places_.set(index, unroll(code_, node, task.size, elements_of_args(task)));
    } else if (task.method == Method::scan) {
      places_.set(index, Address{unroll_scan(code_, node, elements_of_args(task))});
    } else if (task.method == Method::whole_array) {
      std::vector<Address> args;
      for (std::size_t k = 0; k < task.args.size(); ++k)
        args.push_back(places_.array(task.args[k], node->args[k]->size));
      const Slot out = code_.reserve_array(task.size);
      code_.append(array_step(code_, node, args, out, batch_size(node)));
      places_.set(index, Address{out});
    }
  }

  Code& code_;
  Usage usage_;
  Schedule plan_;
  Places places_;
  std::size_t inputs_end_ = 0;
};

/// The values that `x` has without any work, if it does.
Values stored_values(Expr x) {
  while (x->op == Op::reshape) x = x->args[0];
  return x->op == Op::constant || x->op == Op::data ? x->values : nullptr;
}

}  // namespace

Code compile(std::span<const Expr> inputs, std::span<const Expr> outputs, const Kernels& kernels,
             Usage usage) {
  Code code(kernels);
  Compiler compiler(code, outputs, usage);
  compiler.place_inputs(inputs);
  compiler.place_constants();
  compiler.append_tasks();
  compiler.place_outputs(outputs);
  return code;
}

std::vector<Values> fold(std::span<const Expr> expressions, const Kernels& kernels) {
  std::vector<Values> values;
  std::vector<Expr> pending;
  for (const Expr x : expressions) {
    if (!values.emplace_back(stored_values(x))) pending.push_back(x);
  }
  if (pending.empty()) return values;

  const Code code = compile({}, pending, kernels, Usage::once);
  stop_if_asked();
  const MemoryClaim claim =
      claim_memory(static_cast<double>(code.memory_size * sizeof(double)), memory_for_arrays);
  std::vector<double> memory(code.memory_size);
  code.start(memory.data());
  code.run(memory.data());
  auto output = code.outputs.begin();
  // One array that nearly fills the memory keeps it, in place of a copy.
  const bool keeps_memory =
      pending.size() == 1 && output->size > memory.size() - memory.size() / 16 && !output->address.constant;
  for (Values& result : values) {
    if (result) continue;
    const double* first = output->address.in(memory.data());
    if (keeps_memory) {
      memory.erase(memory.begin(), memory.begin() + output->address.slot);
      memory.resize(output->size);
      result = holding(claim, share(std::exchange(memory, {})));
    } else {
      const MemoryClaim own =
          claim_memory(static_cast<double>(output->size * sizeof(double)), memory_for_arrays);
      result = holding(own, share(std::vector<double>(first, first + output->size)));
    }
    ++output;
  }
  return values;
}

}  // namespace bmi::exec
