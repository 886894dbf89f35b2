#include <doctest/doctest.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <fstream>
#include <iterator>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>

#include "bmi/output.hpp"
#include "tests/output/examples.hpp"

namespace bmi {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Other people's programs read these formats, so a fixture changes only by gaining keys.
std::string fixture(const std::string& name) {
  std::ifstream file("tests/output/fixtures/" + name);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string csv(const Draws& draws, int threads = 1) {
  std::string text;
  write_csv(draws, [&](std::string_view piece) { text += piece; }, threads);
  return text;
}

/// One column of doubles of every size.
Draws random_draws() {
  Draws draws{.chains = 3, .per_chain = 7001, .columns = {{"x"}}};
  std::mt19937_64 bits(1);
  while (draws.columns[0].values.size() < draws.chains * draws.per_chain) {
    if (const auto value = std::bit_cast<double>(bits()); std::isfinite(value)) {
      draws.columns[0].values.push_back(value);
    }
  }
  return draws;
}

TEST_CASE("JSON keeps its stored format") {
  Quantity labelled = examples::sampled("a[\"Zoë\"\n\x1b]", 0.1, 0.1);
  labelled.index = {"\"Zoë\"\n\x1b"};
  const Quantity discrete{.name = "k",
                          .variable = "k",
                          .is_report = true,
                          .distribution = "bernoulli(0.75)",
                          .mean = 0.75,
                          .sd = infinity,
                          .mcse = 0,
                          .probabilities = {{0, 0.25}, {1, 0.75}}};
  Fit fit = examples::sampled_fit({labelled, discrete});
  fit.trusted = false;
  fit.warnings = {"The chains disagree."};
  fit.seed = std::numeric_limits<std::uint64_t>::max();
  fit.inputs = {{"models\\m.bm", "0123456789abcdef"}};

  std::string stored = fixture("result.json");
  const std::string_view placeholder = "VERSION";
  stored.replace(stored.find(placeholder), placeholder.size(), version());
  CHECK(to_json(fit) == stored);
}

TEST_CASE("an evaluation as JSON has null for what is not finite") {
  CHECK(to_json(Evaluation{.log_density = -infinity, .quantities = {{"k", 3}}}).ends_with(R"(
  "log_density": null,
  "notes": [],
  "quantities": [
    {"name": "k", "value": 3, "gradient": null}
  ]
}
)"));
}

TEST_CASE("the draws keep their stored format") {
  const Draws draws{.chains = 2,
                    .per_chain = 2,
                    .columns = {{"mu", {0.1, 0.1 + 0.2, -2.5e-300, 4294967000.28}},
                                {"c[2,New \"York\"]", {1e6, -3, 0, 1e100}},
                                {"lp__", {-infinity, infinity, undefined, -7.25}}}};
  CHECK(csv(draws) == fixture("draws.csv"));
}

TEST_CASE("a heading is never a spreadsheet formula") {
  CHECK(csv({.columns = {{"=1+1"}, {"a[=1+1]"}, {"a[x\n=1]"}}}) ==
        ".chain,.iteration,.draw,\"'=1+1\",a[=1+1],\"a[x\n=1]\"\n");
}

TEST_CASE("every draw reads back exactly, in order, on any number of threads") {
  const Draws draws = random_draws();
  const std::string text = csv(draws, 5);
  CHECK((text == csv(draws, 1)));

  std::vector<double> read;
  for (std::size_t end = text.find('\n'); (end = text.find('\n', end + 1)) != std::string::npos;) {
    std::from_chars(&text[text.rfind(',', end) + 1], &text[end], read.emplace_back());
  }
  CHECK((read == draws.columns[0].values));
}

TEST_CASE("a sink that fails stops the writing") {
  int calls = 0;
  const Sink failing = [&](std::string_view) {
    if (++calls >= 3) throw std::runtime_error("full");
  };
  CHECK_THROWS_WITH(write_csv(random_draws(), failing, 5), "full");
  CHECK(calls == 3);
}

}  // namespace
}  // namespace bmi
