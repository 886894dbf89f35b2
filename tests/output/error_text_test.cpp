#include <doctest/doctest.h>

#include <string>

#include "bmi/output.hpp"

namespace bmi {
namespace {

std::string text_at(const std::string& line, std::size_t column, std::size_t length) {
  const std::string text = to_text({.where = {"m.bm", 1, column, length, line}, .message = "fault"});
  return text.substr(text.find('\n') + 1);
}

TEST_CASE("an error shows the place, the line, the cause, its notes and the fix") {
  const Diagnostic diagnostic{.where = {"m.bm", 3, 16, 2, "y ~ normal(mu, se)"},
                              .message = "an sd must be positive",
                              .hint = "check the data",
                              .notes = {{{"d.csv", 12345, 5, 2, "1.5,-2"}, "this one is -2"}}};
  CHECK(to_text(diagnostic) == R"(m.bm:3:16: error: an sd must be positive
   3 | y ~ normal(mu, se)
     |                ^~
d.csv:12345:5: note: this one is -2
12345 | 1.5,-2
      |     ^~
hint: check the data
)");
}

TEST_CASE("what is unknown about a place is left out") {
  CHECK(to_text({.message = "fault"}) == "error: fault\n");
  CHECK(to_text({.where = {"d.csv"}, .message = "fault"}) == "d.csv: error: fault\n");
  CHECK(to_text({.where = {"d.csv", 2, 0, 0, "a"}, .message = "fault"}) ==
        "d.csv:2: error: fault\n   2 | a\n");
}

TEST_CASE("the caret stays under the fault after tabs, wide characters and escapes") {
  CHECK(text_at("\t東京 = 大阪", 7, 2) == "   1 |     東京 = 大阪\n     |            ^~~~\n");
  CHECK(text_at("e\u0301 + x", 6, 1) == "   1 | e\u0301 + x\n     |     ^\n");
  CHECK(text_at("\x1b x", 3, 1) == "   1 | \\u001b x\n     |        ^\n");
  CHECK(text_at("a +", 4, 0) == "   1 | a +\n     |    ^\n");
}

TEST_CASE("a very long line is cut to a window around the fault") {
  const std::string line = std::string(100000, 'a') + "!" + std::string(100000, 'b');
  CHECK(text_at(line, 100001, 1) == "   1 | …" + std::string(40, 'a') + "!" + std::string(59, 'b') +
                                        "…\n     | " + std::string(41, ' ') + "^\n");
  CHECK(text_at(line, 1, 150000) ==
        "   1 | " + std::string(100, 'a') + "…\n     | ^" + std::string(99, '~') + "\n");
}

TEST_CASE("a line that fits is shown whole, wherever the fault is") {
  const std::string line = std::string(99, 'a') + "!";
  CHECK(text_at(line, 100, 1).starts_with("   1 | " + line + "\n"));
}

}  // namespace
}  // namespace bmi
