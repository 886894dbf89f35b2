#include <algorithm>

#include "dist/batch.hpp"
#include "model/sites.hpp"
#include "predict/steps.hpp"

namespace bmi::predict {
namespace {

/// About what one random number costs, in arithmetic operations.
constexpr double draw_cost = 10;

/// An argument, and what it becomes when the draws of a block are the first axis of the batch.
struct Argument {
  Shape shape;             ///< In one draw, after it is repeated for each member, unless it is shared.
  Values known;            ///< Null if it varies.
  bool is_shared = false;  ///< By all the members in all the draws.
};

void describe_arguments(const dist::Distribution& d, const Shape& batch, std::vector<Argument>& arguments) {
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    const Expr arg = d.args[i];
    const Shape own = dist::trailing_axes(arg->shape, dist::rank_of(d.family->parameters[i].domain));
    const bool is_shared = !arg->varies && arg->shape == own;
    arguments.push_back(
        {is_shared ? own : dist::joined(batch, own), arg->varies ? nullptr : exec::evaluate(arg), is_shared});
  }
  for (const dist::Distribution& part : d.parts) {
    describe_arguments(part, d.length > 0 ? dist::joined(batch, {d.length}) : batch, arguments);
  }
}

/// An array of `shape`, from each `run` of the values repeated in turn.
Expr tiled(graph::Graph& graph, std::span<const double> values, std::size_t run, Shape shape) {
  std::vector<double> all(size_of(shape));
  const std::size_t repeats = all.size() / values.size();
  auto next = all.begin();
  for (std::size_t first = 0; first < values.size(); first += run) {
    if (run == 1) {
      next = std::fill_n(next, repeats, values[first]);
    } else {
      for (std::size_t k = 0; k < repeats; ++k) next = std::copy_n(&values[first], run, next);
    }
  }
  return graph.data(std::move(shape), share(std::move(all)));
}

std::vector<Expr> varying(std::vector<Expr> expressions) {
  std::erase_if(expressions, [](Expr x) { return !x->varies; });
  return expressions;
}

class Direct {
 public:
  explicit Direct(const Outcomes& outcomes)
      : outcomes_(outcomes),
        formulas_(varying(arguments_of(outcomes.distribution))),
        totals_(outcomes.totals ? exec::evaluate(outcomes.totals) : nullptr) {
    describe_arguments(outcomes.distribution, outcomes.batch, arguments_);
  }

  std::size_t size() const {
    std::size_t total = outcomes_.value->size;
    for (const Argument& argument : arguments_) total += argument.is_shared ? 0 : size_of(argument.shape);
    return total;
  }

  double cost() const { return formulas_.cost() + draw_cost * static_cast<double>(size()); }

  void operator()(Block& block, Rng& rng) const {
    const std::vector<std::vector<double>> computed = formulas_(block);
    auto next_computed = computed.begin();
    auto next_argument = arguments_.begin();

    graph::Graph scratch;
    dist::Distribution d = outcomes_.distribution;
    model::for_each_argument(d, [&](Expr& arg, std::size_t) {
      const Argument& argument = *next_argument++;
      const std::span values = argument.known ? std::span(*argument.known) : std::span(*next_computed++);
      arg = argument.is_shared
                ? scratch.constant(argument.shape, argument.known->copy())
                : tiled(scratch, values, arg->size, dist::joined({block.draws}, argument.shape));
    });
    const Shape batch = dist::joined({block.draws}, outcomes_.batch);
    const Expr totals = totals_ ? tiled(scratch, *totals_, totals_->size(), batch) : Expr();
    block.values[outcomes_.value] = dist::draw(d, batch, rng, totals);
  }

 private:
  Outcomes outcomes_;
  Formulas formulas_;
  Values totals_;
  std::vector<Argument> arguments_;
};

}  // namespace

Step direct_step(const Outcomes& outcomes) {
  if (outcomes.value->size == 0) {
    return {[value = outcomes.value](Block& block, Rng&) { block.values.try_emplace(value); }};
  }
  const Direct direct(outcomes);
  return {direct, direct.size(), direct.cost()};
}

}  // namespace bmi::predict
