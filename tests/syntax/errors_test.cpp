#include <doctest/doctest.h>

#include <array>
#include <initializer_list>
#include <ostream>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "bmi/error.hpp"
#include "bmi/model.hpp"
#include "syntax/parse.hpp"

using namespace bmi;

namespace {

/// The message and hint for a model; empty if it parses.
std::string error_in(const std::string& text) {
  try {
    Model::compile(text, "m.bm");
  } catch (const Error& error) {
    CHECK(error.kind() == Error::Kind::input);
    return format("{}; {}", error.what(), error.diagnostic().hint);
  }
  return {};
}

struct Mistake {
  std::string text;
  std::string place;
  std::string says;
};

void check_mistakes(std::initializer_list<Mistake> mistakes) {
  for (const Mistake& mistake : mistakes) {
    const std::string error = error_in(mistake.text);
    INFO(mistake.text, " gave: ", error);
    CHECK(error.starts_with(format("m.bm:{}:", mistake.place)));
    CHECK(error.find(mistake.says) != std::string::npos);
  }
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace

TEST_CASE("what is never closed is reported where it opened") {
  check_mistakes({
      {"mu ~ normal(0, 10\ns ~ exponential(1)", "1:12", "'(' is never closed"},
      {"x = [1, 2 # ]\ndata y = \"]\"", "1:5", "'[' is never closed"},
      {"x = (1 + 2]", "1:5", "'(' is never closed"},
      {"for i in 1..3 {\n  y = 1\n", "1:15", "'{' is never closed"},
      {"x = \"abc\ny = \"d\"", "1:5", "quote is never closed"},
      {"x = 1)", "1:6", "nothing to close"},
  });
}

TEST_CASE("a line that runs on is reported at its last mark") {
  check_mistakes({
      {"data y,\nmu ~ flat()", "1:7", "ends in ','"},
      {"x = 1 + # more\n\ny = 2", "1:7", "ends in '+'"},
      {"y ~\n", "1:3", "ends in '~'"},
      {"x = a\n  * b", "2:3", "end of the line before"},
  });
}

TEST_CASE("reserved words are not names") {
  check_mistakes({
      {"data = 3", "1:1", "reserved"},
      {"factor[g] ~ flat()", "1:1", "reserved"},
      {"data y, in", "1:9", "column(\"in\")"},
      {"true = 1", "1:1", "reserved"},
      {"x = 2 * report", "1:9", "reserved"},
  });
}

TEST_CASE("habits from other languages get bmi's spelling") {
  check_mistakes({
      {"x <- 3", "1:3", "'='"},
      {"x = 3;", "1:6", "leave it out"},
      {"x = a ** 2", "1:7", "'^'"},
      {"x = 1 // note", "1:7", "'#'"},
      {"real mu", "1:1", "no declarations"},
      {"real<lower=0> sigma;", "1:1", "no declarations"},
      {"x = a && b", "1:7", "'and'"},
      {"x = !a", "1:5", "'not'"},
      {"x = A %*% b", "1:7", "'@'"},
      {"x = y[1:n]", "1:8", "'1..n'"},
      {"for (i in 1:n) { }", "1:5", "for i in 1..n"},
      {"model {\n}", "1:1", "no sections"},
      {"data {\n}", "1:6", "no sections"},
      {"target += 1", "1:8", "'factor'"},
      {"x = 'a'", "1:5", "double quotes"},
      {"x = X' @ y", "1:6", "transpose"},
      {"sigma.y ~ flat()", "1:6", "'_'"},
      {"y ~ normal(0, 1) T[0,]", "1:18", "truncated"},
      {"x = M[, 1]", "1:7", "':'"},
      {"logit(p) = a", "1:1", "inv_logit"},
  });
}

TEST_CASE("other slips") {
  check_mistakes({
      {"if a = 1 { }", "1:6", "'=='"},
      {"x = f(1 2)", "1:9", "comma"},
      {"x = 2y", "1:6", "'*'"},
      {"x = 1...5", "1:6", "two dots"},
      {"x = 1e999", "1:5", "out of range"},
      {"x = \"C:\\data\"", "1:8", "backslash"},
      {"report a > b", "1:8", "needs a name"},
      {"else { }", "1:1", "follows the '}'"},
  });
}

TEST_CASE("typeset marks with one reading are read as plain ones, outside comments and text") {
  CHECK(bmi::syntax::parse({"m.bm", "y ∼ f(−2 × a ÷ 1e–3, b ≤ c, “p−q”, \"“−\\\"−\") # −"}).source->text ==
        "y ~ f(-2 * a / 1e-3, b <= c, \"p−q\", \"“−\\\"−\") # −");
}

TEST_CASE("typography and other encodings are named") {
  check_mistakes({
      {"σ = 1–5", "1:6", "'1..n'"},
      {"x = 0·5", "1:6", "decimal mark"},
      {"x = ‘a’", "1:5", "plain double quotes"},
      {"import pymc as pm", "1:1", "no imports"},
      {"mu = pm.Normal(\"mu\", 0, 1)", "1:8", "no modules"},
      {"x = 3 \u2060", "1:7", "U+2060"},
      {"a = 1\n# caf\xE9", "2:6", "UTF-8"},
      {std::string("PK\3\4\0\0", 6), "1:5", "UTF-8"},
  });
}

TEST_CASE("every kind of nesting has the same limit") {
  const auto nests = std::to_array<std::array<const char*, 4>>({{"x = ", "(", "1", ")"},
                                                                {"x = ", "[", "1", "]"},
                                                                {"x = ", "f(", "1", ")"},
                                                                {"x = ", "-", "1", ""},
                                                                {"x = ", "not ", "1", ""},
                                                                {"x = ", "2^", "1", ""},
                                                                {"x = ", "", "a", "[1]"},
                                                                {"x = ", "a[", "1", "]"},
                                                                {"", "if a {", "", "}"},
                                                                {"", "for i in a {", "", "}"},
                                                                {"", "if a {} else ", "{}", ""}});
  for (const auto& nest : nests) {
    const auto model = [&](std::size_t depth) {
      return format("{}{}{}{}", nest[0], repeated(nest[1], depth), nest[2], repeated(nest[3], depth));
    };
    INFO(model(2));
    CHECK(error_in(model(syntax::max_nesting - 5)).empty());
    CHECK(error_in(model(100'000)).find("nested too deeply") != std::string::npos);
  }
}

TEST_CASE("a long name is not echoed whole") {
  CHECK(error_in("x = 1 " + repeated("é", 100'000)).size() < 300);
}

TEST_CASE("any run of tokens parses or fails with a place") {
  constexpr std::array tokens = {"a",    "1",   ".",    "(",     ")",       "[",    "]",   "{",     "}",
                                 ",",    "=",   "~",    "\n",    "\n",      " ",    "\"",  "\\",    "#",
                                 "-",    "<",   ":",    "'",     "σ",       "−",    "if ", "else ", "for ",
                                 " in ", "fn ", "not ", "data ", "report ", "x = ", "x = "};
  std::uint64_t state = 1;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (int i = 0; i <= trial % 9; ++i) text += tokens[(state = hash_mix(state, 1)) % tokens.size()];
    const std::string error = error_in(text);
    INFO(text, " gave: ", error);
    CHECK((error.empty() || (error.starts_with("m.bm:") && error[5] != ' ')));
  }
}
