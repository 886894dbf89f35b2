#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/parallel.hpp"
#include "base/rng.hpp"
#include "base/spelling.hpp"

using namespace bmi;

TEST_CASE("a span is located in characters, under every line ending") {
  for (const std::string ending : {"\n", "\r\n", "\r"}) {
    const Source source{"m.bm", "a = 1" + ending + "σ = μμ + 2" + ending};
    const std::size_t begin = source.text.find("μ");
    const Location where = Span{&source, begin, begin + 4}.locate();
    CHECK(where.line == 2);
    CHECK(where.column == 5);
    CHECK(where.length == 2);
    CHECK(where.excerpt == "σ = μμ + 2");
  }
}

TEST_CASE("only a near spelling is suggested") {
  const std::vector<std::string> names{"mu", "spread", "x"};
  CHECK(did_you_mean("spraed", names) == "did you mean 'spread'?");
  CHECK(did_you_mean("Mu", names) == "did you mean 'mu'?");
  CHECK(did_you_mean("y", names).empty());
}

TEST_CASE("a random stream depends on its seed, purpose and chain") {
  const auto first = Rng(1, "nuts", 0)();
  CHECK(first == Rng(1, "nuts", 0)());
  CHECK(first != Rng(2, "nuts", 0)());
  CHECK(first != Rng(1, "start", 0)());
  CHECK(first != Rng(1, "nuts", 1)());
}

TEST_CASE("normal draws have unit variance") {
  Rng rng(1);
  constexpr int count = 100'000;
  double squares = 0;
  for (int i = 0; i < count; ++i) squares += std::pow(rng.normal(), 2);
  CHECK(std::abs(squares / count - 1) < 4 * std::sqrt(2.0 / count));
}

TEST_CASE("parallel_for rethrows the first fault in order, having run every task before it") {
  std::vector<int> runs(50);
  const auto task = [&](std::size_t i) {
    ++runs[i];
    if (i % 10 == 7) fail_usage(format("task {}", i));
  };
  CHECK_THROWS_WITH(parallel_for(runs.size(), 4, task), "task 7");
  CHECK(std::vector(runs.begin(), runs.begin() + 8) == std::vector<int>(8, 1));
}
