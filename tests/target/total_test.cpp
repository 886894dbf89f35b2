#include "target/total.hpp"

#include "exec/runs.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"
#include "tests/graph/numeric.hpp"

using namespace bmi;
using namespace bmi::graph;
using namespace bmi::test;

namespace {

/// Checks the total of `term` against its plain sum, and gives its nodes.
std::vector<Expr> checked_total(Expr term, const std::vector<Expr>& inputs) {
  Rng rng(1);
  const target::Total total = target::total(*term->graph, {&term, 1});
  const std::vector<Array> point = random_point(rng, inputs);
  check_close(value_at(total.value, inputs, point), value_at(sum(term), inputs, point));
  check_close(value_at(concat(gradient(total.smooth, inputs)), inputs, point),
              value_at(concat(gradient(sum(term), inputs)), inputs, point));
  return topological_order({&total.value, 1});
}

/// How many elements of `fn` that total computes.
std::size_t evaluations(math::Fn fn, Expr term, const std::vector<Expr>& inputs) {
  std::size_t count = 0;
  for (const Expr x : checked_total(term, inputs)) count += is_call(x, fn) ? x->size : 0;
  return count;
}

/// The size of the longest array that depends on a parameter in that total.
std::size_t longest(Expr term, const std::vector<Expr>& inputs) {
  std::size_t size = 0;
  for (const Expr x : checked_total(term, inputs)) size = std::max(size, x->varies ? x->size : 0);
  return size;
}

/// 0, 1, 2, 3, 0, 1, ...
Expr counts(Graph& g, std::size_t rows) {
  Array values(rows);
  for (std::size_t i = 0; i < rows; ++i) values[i] = static_cast<double>(i % 4);
  return g.constant({rows}, values);
}

}  // namespace

TEST_CASE("a costly branch is computed only on the rows that take it") {
  Graph g;
  Rng rng(2);
  // The second design is too large to copy.
  for (const std::size_t columns : {3, 11'000}) {
    const Expr b = g.input({columns, 1});
    const Expr z =
        flatten(matmul(g.constant({100, columns}, random_array(rng, 100 * columns, -0.1, 0.1)), b));
    const Expr y = counts(g, 100);
    CHECK(evaluations(math::Fn::log_inv_probit, select(y > 2, log_inv_probit(z), select(y > 0, z, 5)), {b}) ==
          25);
  }
}

TEST_CASE("a function of scalars and counts is computed once for each count") {
  Graph g;
  const Expr s = g.input({});
  const Expr v = g.input({100});
  CHECK(evaluations(math::Fn::log_rising, v - log_rising(s, 1000 * counts(g, 100)), {s, v}) == 4);
  CHECK(evaluations(math::Fn::log, v - log_rising(s, 2 * counts(g, 100)), {s, v}) == 6);
  const Expr k = counts(g, 100);
  CHECK(evaluations(math::Fn::log, (k + 1) * (log_rising(s, k) - lgamma(k + 1)), {s}) == 3);
  CHECK(evaluations(math::Fn::log_rising, s + log_rising(v, counts(g, 100)), {s, v}) == 100);
}

TEST_CASE("rows that are known combinations of what their groups share are summed a group at a time") {
  Graph g;
  Rng rng(3);
  const Expr s = g.input({});
  const Expr u = g.input({8});
  const Expr v = g.input({8});
  const Positions groups = tabulate(100, [](std::size_t i) { return i * 5 % 7; });
  const Expr own = gather(u, groups, {100});
  const Expr eta = s + s * own - gather(v, groups, {100});
  const Expr y = counts(g, 100);
  const Expr exposure = g.constant({100}, random_array(rng, 100));

  CHECK(longest(xlogy(y, exposure * exp(eta)) - exposure * exp(eta), {s, u, v}) == 8);
  CHECK(longest((y + 1) * (y * eta - softplus(eta) / exposure) / s + chain(y, log(s)), {s, u, v}) == 8);
  CHECK(evaluations(math::Fn::exp, square(y - exp(eta)), {s, u, v}) == 8);
  CHECK(longest(exp(eta + y), {s, u, v}) == 100);
  CHECK(longest(exposure / exp(eta), {s, u, v}) == 100);
  const Expr other = gather(v, tabulate(100, [](std::size_t i) { return i % 8; }), {100});
  CHECK(evaluations(math::Fn::exp, exp(own + other), {u, v}) == 100);

  // No row is in the last group, where this is not a number.
  const Expr shifted = gather(u - g.constant({8}, {0, 0, 0, 0, 0, 0, 0, 5}), groups, {100});
  CHECK(longest(y * log(s * shifted), {s, u}) == 8);
}

TEST_CASE("a softmax of many short rows is taken a column at a time") {
  constexpr std::size_t rows = 100;
  Graph g;
  Rng rng(4);
  const Expr a = g.input({4});
  const Expr b = g.input({3, 4});
  const Expr c = g.input({4, 3});
  const Expr v = g.input({rows});
  const Expr whole = g.input({rows, 4});
  const std::vector inputs{a, b, c, v, whole};
  const Expr x = g.constant({rows, 3}, random_array(rng, rows * 3));
  const Expr stacked =
      transpose(reshape(concat(std::array{filled(g, 0, {rows}), v, square(v), 900 * v}), {4, rows}));
  const Positions outcomes = tabulate(rows, [](std::size_t i) { return 4 * i + i * i % 7 % 4; });
  const Expr places = g.data({rows}, bmi::share(Array(outcomes.begin(), outcomes.end())));
  const Expr tallies = reshape(counts(g, 4 * rows), {rows, 4});

  for (const Expr eta :
       {repeat_before(a, {rows}) + matmul(x, b), matmul(x, c, false, true), stacked, whole}) {
    const Expr log_p = log(softmax_last(eta));
    for (const Expr term :
         {gather(log_p, outcomes, {rows}), lookup(log_p, places), sum_last(tallies * log_p)})
      CHECK(longest(term, inputs) == (eta == whole ? 4 * rows : rows));
    CHECK(longest(gather(log_p, tabulate(rows, [](std::size_t i) { return 3 * i; }), {rows}), inputs) ==
          4 * rows);
  }
}

TEST_CASE("many small matrices are multiplied, solved and factored an entry at a time") {
  Graph g;
  const auto is_by_entries = [&](Expr result, const std::vector<Expr>& inputs) {
    Rng rng(5);
    const Expr term = g.constant(result->shape, random_array(rng, result->size)) * sin(result);
    return std::ranges::none_of(checked_total(term, inputs), [](Expr x) {
      return x->op == Op::matmul || x->op == Op::solve_lower || x->op == Op::cholesky;
    });
  };
  for (const std::size_t order : {1, 2, 3, 5}) {
    const Expr square = g.input({7, order, order});
    const Expr tall = g.input({7, order, 2});
    const Expr one = g.input({order, order});
    const Expr wide = g.input({order, 40});
    const std::vector inputs{square, tall, one, wide};
    CHECK(is_by_entries(cholesky(square + 9 * triangle(square, 0, 1)), inputs));
    CHECK(is_by_entries(matmul(tall, tall, false, true), inputs));
    CHECK(is_by_entries(matmul(wide, one, true, true), inputs));
    CHECK(is_by_entries(matmul(transpose(wide), one), inputs));
    for (const bool transposed : {false, true}) {
      CHECK(is_by_entries(matmul(square, exp(tall), transposed), inputs));
      CHECK(is_by_entries(solve_lower(square + 1, tall, transposed), inputs));
      CHECK(is_by_entries(matmul(one, wide, transposed), inputs));
      CHECK(is_by_entries(solve_lower(one + 1, wide, transposed), inputs));
    }
    CHECK_FALSE(is_by_entries(matmul(wide, wide, false, true), inputs));
  }
}

TEST_CASE("a matrix among many that is not positive definite has no factor") {
  Graph g;
  const Expr a = g.input({4, 2, 2});
  const Expr term = gather(cholesky(a), {0}, {});
  const Expr total = target::total(g, {&term, 1}).value;
  const auto corner = [&](const Array& first) {
    Array all = first;
    for (int other = 0; other < 3; ++other) all.insert(all.end(), {1, 0, 0, 1});
    return value_at(total, {a}, {all})[0];
  };
  CHECK(corner({4, 2, 2, 2}) == 2);
  for (const Array& bad : {Array{4, 2, 2, 1}, {4, 3, 3, 1}, {0, 0, 0, 1}, {-1, 0, 0, 1}, {infinity, 0, 0, 1}})
    CHECK(std::isnan(corner(bad)));
}

TEST_CASE("rows of large groups in no order are sorted") {
  constexpr std::size_t rows = 600;
  Graph g;
  Rng rng(6);
  const Expr u = g.input({5});
  const Expr v = g.input({11});
  const Expr b = g.input({3, 1});
  const Expr own = g.input({rows});
  const auto effect = [&](Expr x) {
    return gather(x, tabulate(rows, [&](auto) { return rng() % x->size; }), {rows});
  };
  const Expr eta =
      flatten(matmul(g.constant({rows, 3}, random_array(rng, 3 * rows)), b)) + effect(u) + effect(v);
  const auto in_runs = [&](Expr term) {
    return std::ranges::count_if(checked_total(term, {u, v, b, own}), [](Expr x) {
      return x->op == Op::gather && x->varies && x->size == rows &&
             exec::pattern_of(*x->positions) == exec::Pattern::repeats;
    });
  };
  CHECK(in_runs(counts(g, rows) * eta - exp(eta)) == 2);
  CHECK(in_runs(exp(eta + own)) == 0);
}

TEST_CASE("cutpoints that rows share are worked on once for each cell, and a short cumsum by columns") {
  constexpr std::size_t rows = 120;
  Graph g;
  const Expr cutpoints = g.input({5, 3});
  const Expr v = g.input({rows});
  const Expr own = gather(cutpoints, tabulate(3 * rows, [](std::size_t i) { return i % 15; }), {rows, 3});
  const auto pick = [&](Expr x) {
    return gather(x, tabulate(rows, [&](std::size_t i) { return 3 * i + i % 2; }), {rows});
  };
  const Expr padded = concat(std::array{own, g.constant(2)});
  CHECK(evaluations(math::Fn::exp, v * pick(exp(own * slice(padded, 1, {rows, 3}))), {cutpoints, v}) == 10);
  CHECK(longest(pick(log(softmax_last(cumsum_last(repeat_after(v, {3}) - own)))), {cutpoints, v}) == rows);
}

TEST_CASE("random terms on many short rows keep their sum and its gradient") {
  constexpr std::size_t rows = 264;
  constexpr std::size_t width = 3;
  const Shape shape{rows, width};
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    INFO(seed);
    Graph g;
    Rng rng(seed);
    const std::vector inputs{g.input({}), g.input({4, width}), g.input({width, width}), g.input({rows}),
                             g.input(shape)};
    const auto known = [&](const Shape& own) { return g.constant(own, random_array(rng, size_of(own))); };
    const auto in_rows = [&](Expr x, auto place) { return gather(x, tabulate(rows, place), {rows}); };
    std::vector pool{known(shape), matmul(known({rows, 4}), inputs[1]), repeat_after(inputs[3], {width}),
                     broadcast(inputs[0], shape), seed % 4 == 0 ? inputs[4] : known(shape)};
    for (const Expr table : {inputs[1], inputs[2]}) {
      const Positions groups = tabulate(rows, [&](std::size_t) { return rng() % table->shape[0]; });
      const auto place = [&](std::size_t i) { return index(groups[i / width]) * width + i % width; };
      pool.insert(pool.end(), 2, gather(table, tabulate(rows * width, place), shape));
    }
    const auto any = [&] { return pool[pool.size() - 1 - rng() % (1 + rng() % pool.size())]; };
    const auto reduced = [&](Expr x) {
      switch (rng() % 4) {
        case 0: return sum_last(x);
        case 1: return log_sum_exp_last(x);
        case 2: return in_rows(x, [&](std::size_t i) { return width * i + rng() % width; });
        default: return in_rows(x, [&](std::size_t) { return rng() % x->size; });
      }
    };
    const auto derived = [&](Expr a, Expr b) {
      switch (rng() % 10) {
        case 0: return a + b;
        case 1: return a - b;
        case 2: return a * b;
        case 3: return tanh(a);
        case 4: return select(known(shape) > 0.7, a, b);
        case 5: return cumsum_last(a);
        case 6: return log(softmax_last(a));
        case 7: return matmul(a, inputs[2], false, rng() % 2 == 0);
        case 8: return slice(concat(std::array{a, b}), rng() % 5, shape);
        default: return repeat_after(reduced(a), {width});
      }
    };
    for (int step = 0; step < 4; ++step) {
      const Expr a = any();
      pool.push_back(derived(a, any()));
    }
    const Expr term = reduced(pool.back());
    checked_total(known({rows}) * (seed % 2 == 0 ? term : softplus(term)), inputs);
  }
}
