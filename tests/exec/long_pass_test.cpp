#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/parallel.hpp"
#include "exec/program.hpp"
#include "graph/differentiate.hpp"
#include "tests/exec/reference.hpp"

namespace bmi::exec::testing {
namespace {

using namespace graph;

TEST_CASE("a long pass gives the same bytes with any number of spare threads") {
  constexpr std::size_t rows = 70'001;
  Rng rng(1);
  Graph graph;
  const std::vector unknowns{graph.input({7}), graph.input({3, 1})};
  Positions groups = random_positions(rng, rows, 7);
  std::ranges::sort(groups);
  const Expr eta = gather(unknowns[0], groups, {rows}) +
                   flatten(matmul(data(graph, {rows, 3}, random_array(rng, rows * 3)), unknowns[1]));
  const Expr log_density = -sum(softplus(data(graph, {rows}, random_array(rng, rows)) * eta));
  std::vector<Expr> outputs = gradient(log_density, unknowns);
  outputs.insert(outputs.end(), {log_density, eta});
  const Bindings point{{unknowns[0], random_array(rng, 7)}, {unknowns[1], random_array(rng, 3)}};
  check_program(point, outputs);

  const Program program(unknowns, outputs);
  const auto results = [&](std::size_t chains, int threads) {
    std::vector<Array> all(chains);
    parallel_for(chains, threads, [&](std::size_t chain) {
      Machine machine(program);
      for (const std::size_t i : {0, 1}) std::ranges::copy(point.at(unknowns[i]), machine.input(i).begin());
      for (std::size_t run = 0; run < 5 * (chain + 1); ++run) machine.run();
      for (std::size_t i = 0; i < outputs.size(); ++i)
        all[chain].insert(all[chain].end(), machine.output(i).begin(), machine.output(i).end());
    });
    return all;
  };
  const Array alone = results(1, 1).front();
  CHECK(results(1, 3) == std::vector(1, alone));
  CHECK(results(3, 4) == std::vector(3, alone));
}

TEST_CASE("a large matrix is multiplied rightly, packed or where it stands") {
  constexpr std::size_t columns = 107;
  Rng rng(2);
  for (const std::size_t rows : {5003, 20'003}) {
    Array values = random_array(rng, rows * columns);
    if (rows == 5003) {
      constexpr std::array multipliers{1.0, 100.0, 1e7};
      for (std::size_t i = 0; i < values.size(); ++i) {
        const double multiplier = multipliers[i % columns % multipliers.size()];
        values[i] = std::round(values[i] * multiplier) / multiplier;
      }
    }
    Graph graph;
    const Expr b = graph.input({columns, 1});
    const Expr x = data(graph, {rows, columns}, std::move(values));
    check_program({{b, random_array(rng, columns)}}, {matmul(x, matmul(x, b), true)}, 1e-9);
  }
}

TEST_CASE("a large product is right across its bands") {
  Rng rng(3);
  Graph graph;
  const Expr a = graph.input({70, 250});
  const Expr b = data(graph, {70, 61}, random_array(rng, 70UL * 61));
  check_program({{a, random_array(rng, a->size)}}, {matmul(a, b, true)});
}

}  // namespace
}  // namespace bmi::exec::testing
