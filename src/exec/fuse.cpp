#include "exec/fuse.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "exec/pass.hpp"
#include "exec/runs.hpp"
#include "exec/tall_matrix.hpp"

namespace bmi::exec {
namespace {

using math::Fn;
using Kind = Stream::Kind;

/// The runs in `positions`, if they are long enough to be worth a loop each.
PositionRuns find_runs(Code& code, const Positions& positions) {
  const Pattern pattern = pattern_of(positions);
  return {pattern, pattern == Pattern::none ? nullptr : code.keep(run_ends(positions, pattern))};
}

bool is_map_of(const Task& task, Fn fn) { return task.method == Method::map && task.fn == fn; }
bool is_product(const Task& task) { return is_map_of(task, Fn::multiply) || is_map_of(task, Fn::chain); }

/// The functions that one kernel finds along with that of `task`, if there are any.
std::span<const Fn> companions_of(const Task& task) {
  for (const std::span<const Fn> columns :
       {std::span<const Fn>(gamma_tail_columns), std::span<const Fn>(beta_tail_columns)}) {
    if (task.method == Method::map && std::ranges::count(columns, *task.fn) > 0) return columns;
  }
  return {};
}

unsigned column_among_companions(const Task& task) {
  const std::span<const Fn> columns = companions_of(task);
  return static_cast<unsigned>(std::ranges::find(columns, *task.fn) - columns.begin());
}

}  // namespace

class Fuser::Pass {
 public:
  Pass(Fuser& fuser, std::span<const std::uint32_t> members)
      : fuser_(fuser),
        tasks_(fuser.tasks_),
        kernels_(fuser.code_.kernels),
        rows_(tasks_[members.front()].rows),
        builder_(fuser.code_, rows_) {
    // Users choose first, since a task that is merged into another can take none itself.
    for (auto at = members.rbegin(); at != members.rend(); ++at) {
      const std::uint32_t member = *at;
      if (const auto side = merged_argument(tasks_[member]); side && !merged_.contains(member))
        merged_.insert(tasks_[member].args[*side]);
      if (const Task& task = tasks_[member]; !companions_of(task).empty())
        tails_[task.args].wanted |= 1U << column_among_companions(task);
    }
    for (const std::uint32_t member : members) {
      if (!merged_.contains(member)) add(member);
    }
  }

  Step finish() { return builder_.finish(); }

 private:
  using Difference = std::pair<std::optional<std::uint32_t>, std::optional<std::uint32_t>>;

  /// An incomplete gamma or beta function with its derivatives. The number of operands tells the two apart.
  struct Tails {
    unsigned wanted = 0;
    std::optional<Stream> columns;
  };

  /// Whether one kernel does the work of both.
  bool can_merge(const Task& user, const Task& arg) const {
    const bool multiplies = is_product(arg) || is_map_of(arg, Fn::square);
    if (user.method == Method::sum)
      return multiplies || is_map_of(arg, Fn::softplus) || is_map_of(arg, Fn::log_add_exp) ||
             is_map_of(arg, Fn::log) || is_map_of(arg, Fn::log1p);
    if (is_product(user)) return multiplies || (is_map_of(arg, Fn::subtract) && tasks_[arg.args[0]].size > 1);
    return multiplies && (is_map_of(user, Fn::add) || is_map_of(user, Fn::subtract));
  }

  /// The argument that a task's kernel computes too, since nothing else needs it.
  std::optional<std::size_t> merged_argument(const Task& task) const {
    for (std::size_t side = task.args.size(); side-- > 0;) {
      const Task& arg = tasks_[task.args[side]];
      if (arg.uses == 1 && !arg.escapes && can_merge(task, arg)) return side;
    }
    return {};
  }

  Stream column(std::uint32_t task) {
    const auto found = temporaries_.find(task);
    return found != temporaries_.end() ? found->second
                                       : Stream{Kind::column, fuser_.places_.array(task, rows_)};
  }

  Stream operand(std::uint32_t task) {
    return tasks_[task].size == 1 ? Stream{Kind::scalar, fuser_.places_.array(task, 1)} : column(task);
  }

  Stream whole(std::uint32_t task, std::size_t size) {
    return {Kind::whole, fuser_.places_.array(task, size)};
  }

  /// Two operands, with any scalar second. That of a `subtract` must be second already.
  std::array<Stream, 3> operands_of(const Task& task) {
    std::array<Stream, 3> both{operand(task.args.front()), operand(task.args.back())};
    if (both[0].kind == Kind::scalar) std::swap(both[0], both[1]);
    return both;
  }

  Stream new_column(std::uint32_t task) {
    if (!tasks_[task].escapes) return temporaries_[task] = builder_.temporary();
    const Address address{fuser_.code_.reserve_array(rows_)};
    fuser_.places_.set(task, address);
    return {Kind::column, address};
  }

  Stream new_accumulator(std::uint32_t task) {
    const Stream stream = builder_.accumulator(tasks_[task].size);
    fuser_.places_.set(task, stream.address);
    return stream;
  }

  /// exp(-|a - b|) of a task's operands, where a missing `b` is 0. Its derivatives all need the same one.
  Stream decay(const Task& task) {
    const std::uint32_t a = task.args[0];
    const auto b = task.args.size() > 1 ? std::optional(task.args[1]) : std::nullopt;
    Difference key{a, b};
    if (!b && is_map_of(tasks_[a], Fn::negate)) key.first = tasks_[a].args[0];
    if (!b && is_map_of(tasks_[*key.first], Fn::subtract))
      key = {tasks_[*key.first].args[0], tasks_[*key.first].args[1]};
    const auto [found, is_new] = decays_.try_emplace(std::minmax(key.first, key.second));
    if (is_new) {
      const std::array<Stream, 3> operands{operand(a), b ? operand(*b) : Stream{}};
      found->second = builder_.temporary();
      builder_.add(kernels_.decay(scalar_mask(std::span(operands).first(2))), found->second, operands);
    }
    return found->second;
  }

  /// The Mills ratio and the normal density, which are the same at -a.
  std::array<Stream, 2> normal_parts(std::uint32_t a) {
    const auto [found, is_new] =
        normal_parts_.try_emplace(is_map_of(tasks_[a], Fn::negate) ? tasks_[a].args[0] : a);
    if (is_new) {
      found->second = {builder_.temporary(), builder_.temporary()};
      builder_.add(kernels_.mills_ratio, found->second[0], {operand(a)});
      builder_.add(kernels_.normal_density, found->second[1], {operand(a)});
    }
    return found->second;
  }

  std::pair<Pattern, Detail> positions_of(const Task& task) {
    const graph::SharedPositions& positions = task.positions;
    const auto [found, is_new] = fuser_.position_runs_.try_emplace(positions.get());
    // When folding, the source may be a constant, which the kernels for runs would read past.
    if (is_new && fuser_.usage_ == Usage::often) found->second = find_runs(fuser_.code_, *positions);
    return {found->second.pattern,
            {.positions = fuser_.code_.keep(positions), .run_ends = found->second.ends}};
  }

  TallMatrix matrix_of(const Task& product) {
    const std::uint32_t matrix = product.args[1];
    const double* values = fuser_.places_.array(matrix, tasks_[matrix].size).constant;
    return lay_out(fuser_.code_, tasks_[matrix].node, values, rows_);
  }

  void add_tail(std::uint32_t index, const std::array<Stream, 3>& operands) {
    const Task& task = tasks_[index];
    Tails& tails = tails_.at(task.args);
    if (!tails.columns) {
      tails.columns = builder_.temporary(companions_of(task).size());
      builder_.add(task.args.size() == 2 ? kernels_.gamma_tails : kernels_.beta_tails, *tails.columns,
                   operands, {.wanted = tails.wanted});
    }
    Stream own = *tails.columns;
    own.offset = static_cast<Slot>(column_among_companions(task) * longest_block);
    if (task.escapes) {
      builder_.add(kernels_.elementwise(Fn::frozen, 0), new_column(index), {own});
    } else {
      temporaries_[index] = own;
    }
  }

  void add_merged_map(std::uint32_t index, std::size_t side) {
    const Task& task = tasks_[index];
    const Task& inner = tasks_[task.args[side]];
    std::array<Stream, 3> operands = operands_of(inner);
    operands[2] = operand(task.args[1 - side]);
    const ScalarMask scalars = scalar_mask(operands);
    const Accumulation difference = side == 0 ? Accumulation::product_minus_c : Accumulation::c_minus_product;
    const Accumulation accumulation = task.fn == Fn::add ? Accumulation::product_plus_c : difference;
    builder_.add(is_product(task) ? kernels_.product_after(*inner.fn, *task.fn, scalars)
                                  : kernels_.multiply_add(*inner.fn, accumulation, scalars),
                 new_column(index), operands);
  }

  void add_map(std::uint32_t index) {
    const Task& task = tasks_[index];
    const Fn fn = *task.fn;
    if (const auto side = merged_argument(task)) return add_merged_map(index, *side);
    std::array<Stream, 3> operands;
    for (std::size_t k = 0; k < task.args.size(); ++k) operands[k] = operand(task.args[k]);
    if (!companions_of(task).empty()) return add_tail(index, operands);
    const ScalarMask scalars = scalar_mask(std::span(operands).first(task.args.size()));
    if (fn == Fn::softplus || fn == Fn::inv_logit) operands[1] = decay(task);
    if (fn == Fn::log_add_exp) operands[2] = decay(task);
    if (fn == Fn::inv_probit || fn == Fn::log_inv_probit || fn == Fn::normal_hazard)
      std::ranges::copy(normal_parts(task.args[0]), operands.begin() + 1);
    builder_.add(kernels_.elementwise(fn, scalars), new_column(index), operands,
                 {.meaning = math::function(fn).apply});
  }

  void add_sum(std::uint32_t index) {
    const std::uint32_t arg = tasks_[index].args[0];
    const Task& terms = tasks_[arg];
    const Stream sum = new_accumulator(index);
    if (!merged_.contains(arg)) {
      builder_.add(kernels_.sum, sum, {column(arg)});
    } else if (is_map_of(terms, Fn::softplus) || is_map_of(terms, Fn::log_add_exp)) {
      std::array<Stream, 3> operands = operands_of(terms);
      if (terms.fn == Fn::softplus) operands[1] = {};
      operands[2] = decay(terms);
      builder_.add(kernels_.sum_of_log_add_exp(scalar_mask(operands)), sum, operands,
                   {.meaning = math::function(*terms.fn).apply});
    } else if (is_map_of(terms, Fn::log) || is_map_of(terms, Fn::log1p)) {
      builder_.add(kernels_.sum_of_logs(*terms.fn), sum, {column(terms.args[0])},
                   {.meaning = math::function(*terms.fn).apply});
    } else {
      const std::array<Stream, 3> operands = operands_of(terms);
      builder_.add(kernels_.sum_of_products(*terms.fn, scalar_mask(std::span(operands).first(2))), sum,
                   operands);
    }
  }

  void add(std::uint32_t index) {
    const Task& task = tasks_[index];
    const std::uint32_t arg = task.args[0];
    switch (task.method) {
      case Method::map: return add_map(index);
      case Method::sum: return add_sum(index);
      case Method::gather: {
        const auto [pattern, detail] = positions_of(task);
        if (task.escapes && pattern != Pattern::none) builder_.keep_in_order();
        return builder_.add(kernels_.gather(pattern), new_column(index), {whole(arg, tasks_[arg].size)},
                            detail);
      }
      case Method::scatter_add: {
        const auto [pattern, detail] = positions_of(task);
        return builder_.add(kernels_.scatter_add(pattern), new_accumulator(index), {column(arg)}, detail);
      }
      case Method::tall_product: {
        const auto& [products, detail] = matrix_of(task);
        return builder_.add(products.times_vector, new_column(index), {whole(arg, detail.columns)}, detail);
      }
      case Method::tall_transposed_product: {
        const auto& [products, detail] = matrix_of(task);
        return builder_.add(products.transposed_times_vector, new_accumulator(index), {column(arg)}, detail);
      }
      default: fail_internal("a task cannot be part of a pass");
    }
  }

  Fuser& fuser_;
  std::span<const Task> tasks_;
  const Kernels& kernels_;
  std::size_t rows_;
  PassBuilder builder_;
  std::unordered_set<std::uint32_t> merged_;
  std::unordered_map<std::uint32_t, Stream> temporaries_;
  std::map<Difference, Stream> decays_;
  std::unordered_map<std::uint32_t, std::array<Stream, 2>> normal_parts_;
  std::map<std::vector<std::uint32_t>, Tails> tails_;  ///< By their operands.
};

void Fuser::append_pass(std::span<const std::uint32_t> members) {
  code_.append(Pass(*this, members).finish());
}

}  // namespace bmi::exec
