#include <doctest/doctest.h>

#include <algorithm>

#include "graph/differentiate.hpp"
#include "graph/scan.hpp"
#include "tests/exec/reference.hpp"

namespace bmi::exec::testing {
namespace {

using namespace graph;

/// Grows a graph of vectors in a few sizes, whose values stay moderate so that errors do too.
class RandomGraph {
 public:
  explicit RandomGraph(std::uint64_t seed) : rng_(seed) {
    const std::vector<std::size_t> choices{2, 3, 4, 5, 8, 9, 17, 31, 33, 64, 255, 256, 257, 513};
    sizes_ = {1, pick(choices), pick(choices), 2 + rng_() % 6};
    for (const std::size_t size : sizes_) {
      const Expr input = graph_.input(shape_of(size));
      inputs[input] = random_array(rng_, size);
      unknowns.push_back(input);
      pool_[size].push_back(input);
      pool_[size].push_back(data(graph_, shape_of(size), random_array(rng_, size)));
    }
  }

  Expr grow() {
    const std::size_t size = pick(sizes_);
    const Expr x =
        reshape(rng_() % 3 == 0 ? moved(size) : broadcast(mapped(size), shape_of(size)), shape_of(size));
    pool_[size].push_back(x);
    return x;
  }

  Bindings inputs;
  std::vector<Expr> unknowns;

 private:
  static Shape shape_of(std::size_t size) { return size == 1 ? Shape{} : Shape{size}; }

  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[rng_() % choices.size()];
  }

  Expr any(std::size_t size) { return rng_() % 3 == 0 ? pool_[size].back() : pick(pool_[size]); }
  Expr operand(std::size_t size) { return any(rng_() % 4 == 0 ? 1 : size); }

  Expr mapped(std::size_t size) {
    const Expr a = operand(size);
    const Expr b = operand(size);
    const Expr c = operand(size);
    switch (rng_() % 16) {
      case 0: return a + b;
      case 1: return a * b - c;
      case 2: return c - chain(a, b);
      case 3: return square(tanh(a)) + b;
      case 4: return a / (1.5 + square(b));
      case 5: return select(a < 0.123, b, c);
      case 6: return softplus(a) - inv_logit(-a);
      case 7: return log1p(square(a)) * b;
      case 8: return exp(-square(a)) + frozen(b);
      case 9: return sin(a) * 0.5 + c;
      case 10: return log_add_exp(a, b);
      case 11: return (a - b) * tanh(c) / -3.0;
      case 12: return chain(tanh(c), -0.3 * tanh(a) * b);
      case 13: return -tanh(a) - chain(tanh(b), -c);
      case 14: return 0.7 * a / (-2 * (1.5 + square(b)));
      default: return -a;
    }
  }

  Positions positions(std::size_t count, std::size_t limit) {
    Positions result = random_positions(rng_, count, limit);
    const auto pattern = rng_() % 3;
    if (pattern == 1) std::ranges::sort(result);
    for (std::size_t i = 1; pattern == 2 && i < count; ++i) {
      if (rng_() % 20 != 0) result[i] = (result[i - 1] + 1) % static_cast<std::int32_t>(limit);
    }
    return result;
  }

  Expr moved(std::size_t size) {
    const std::size_t other = pick(sizes_);
    const std::size_t few = sizes_.back();
    const Expr x = any(other);
    const double shrink = 1 / static_cast<double>(other);
    switch (rng_() % 10) {
      case 0: return gather(x, positions(size, other), {size});
      case 1: return scatter_add(x, positions(other, size), {size}) * shrink;
      case 2: return broadcast(sum(x * any(other)) * shrink, {size});
      case 3:
        return slice(concat(std::vector{x, any(1), any(size), any(few)}), rng_() % (other + few), {size});
      case 4: {
        const Expr table = gather(x, positions(size * few, other), {size, few});
        return rng_() % 2 == 0
                   ? sum_last(table) / 4.0
                   : max_last(table + data(graph_, table->shape, random_array(rng_, table->size)));
      }
      case 5:
        return matmul(data(graph_, {size, few}, random_array(rng_, size * few)), reshape(any(few), {few, 1}));
      case 6: return tanh(cumsum_last(flatten(any(size))) / static_cast<double>(size));
      case 7:
        return lookup(x, floor(inv_logit(flatten(any(size)) + 0.123) * (static_cast<double>(other) - 0.01)));
      case 8: return broadcast(sum(rng_() % 2 == 0 ? x : softplus(x)) * shrink, {size});
      default: return size < 40 ? recurrence(size) : any(size);
    }
  }

  /// Each element depends on one before it, chosen at random.
  Expr recurrence(std::size_t size) {
    const Expr carry = graph_.input({size});
    Positions earlier(size);
    for (std::size_t i = 0; i < size; ++i) earlier[i] = static_cast<std::int32_t>(rng_() % (i + 1));
    const Expr lagged = gather(concat(std::vector{any(1), carry}), earlier, {size});
    return scan(carry,
                (rng_() % 2 == 0 ? tanh(lagged) : lagged) * inv_logit(flatten(any(size))) + operand(1));
  }

  Rng rng_;
  Graph graph_;
  std::vector<std::size_t> sizes_;
  std::unordered_map<std::size_t, std::vector<Expr>> pool_;
};

TEST_CASE("random graphs and their gradients agree with the reference") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    RandomGraph random(seed);
    std::vector<Expr> outputs;
    Expr total = sum(random.unknowns[0]);
    for (int step = 0; step < 30; ++step) {
      const Expr x = random.grow();
      if (step % 7 == 1) outputs.push_back(x);
      if (step % 3 == 2) total = total + sum(tanh(x));
    }
    outputs.push_back(total);
    for (const Expr slope : gradient(total, random.unknowns)) outputs.push_back(slope);
    check_program(random.inputs, outputs, 1e-10);
  }
}

}  // namespace
}  // namespace bmi::exec::testing
