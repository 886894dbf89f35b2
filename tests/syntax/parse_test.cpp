#include "syntax/parse.hpp"

#include <doctest/doctest.h>

#include <array>
#include <initializer_list>
#include <ostream>
#include <utility>

#include "base/format.hpp"

using namespace bmi;
using namespace bmi::syntax;

namespace {

/// Writes a tree with every grouping made plain.
struct Writer {
  template <typename Item>
  std::string operator()(const std::vector<Item>& items) const {
    std::vector<std::string> parts;
    for (const Item& item : items) parts.push_back((*this)(item));
    return join(parts);
  }

  std::string operator()(Operator op) const {
    constexpr std::array symbols = {
        "or", "and", "not", "<", "<=", ">", ">=", "==", "!=", "+", "-", "*", "/", "@", "neg", "^"};
    return symbols.at(static_cast<std::size_t>(op));
  }

  std::string infix(const std::vector<Expr>& operands, const std::vector<Operator>& ops) const {
    std::string text = (*this)(operands.at(0));
    for (std::size_t i = 0; i < ops.size(); ++i)
      text += format(" {} {}", (*this)(ops[i]), (*this)(operands.at(i + 1)));
    return text;
  }

  std::string named(const std::string& name, const ExprPtr& value) const {
    return value ? format("{}={}", name, (*this)(*value)) : name;
  }

  std::string operator()(const Expr& e) const { return std::visit(*this, e.node); }
  std::string operator()(const Identifier& e) const { return e.text; }
  std::string operator()(const Number& e) const { return format("{}", e.value); }
  std::string operator()(const Text& e) const { return format("'{}'", e.value); }
  std::string operator()(const Name& e) const { return e.text; }
  std::string operator()(const Unary& e) const {
    return format("({} {})", (*this)(e.op), (*this)(*e.operand));
  }
  std::string operator()(const Chain& e) const { return format("({})", infix(e.operands, e.ops)); }
  std::string operator()(const Comparison& e) const { return format("all({})", infix(e.operands, e.ops)); }
  std::string operator()(const Range& e) const {
    return format("({} to {})", (*this)(*e.first), (*this)(*e.last));
  }
  std::string operator()(const Argument& e) const {
    return e.name.text.empty() ? (*this)(*e.value) : named(e.name.text, e.value);
  }
  std::string operator()(const Call& e) const {
    return format("{}({})", e.callee.text, (*this)(e.arguments));
  }
  std::string operator()(const WholeAxis&) const { return ":"; }
  std::string operator()(const Index& e) const {
    return format("{}[{}]", (*this)(*e.array), (*this)(e.indices));
  }
  std::string operator()(const List& e) const { return format("[{}]", (*this)(e.items)); }
  std::string operator()(const Iterator& e) const { return named(e.variable.text, e.over); }
  std::string operator()(const Comprehension& e) const {
    return format("[{} | {}]", (*this)(*e.item), (*this)(e.iterators));
  }

  std::string operator()(const Statement& s) const { return std::visit(*this, s.node); }
  std::string operator()(const DataStatement::Item& s) const { return named(s.name.text, s.value); }
  std::string operator()(const DataStatement& s) const { return format("data({})", (*this)(s.items)); }
  std::string operator()(const Definition& s) const {
    return format("{}={}", (*this)(s.target), (*this)(s.value));
  }
  std::string operator()(const Draw& s) const {
    return format("{}~{}", (*this)(s.targets), (*this)(s.distribution));
  }
  std::string operator()(const Report& s) const {
    return format("report({})", named((*this)(s.target), s.value));
  }
  std::string operator()(const Factor& s) const { return format("factor({})", (*this)(s.value)); }
  std::string operator()(const FunctionDefinition& s) const {
    return format("fn {}({})={}", s.name.text, (*this)(s.parameters), (*this)(s.body));
  }
  std::string operator()(const For& s) const {
    return format("for {} {{{}}}", (*this)(s.iterators), (*this)(s.body));
  }
  std::string operator()(const If& s) const {
    return format("if {} {{{}}} {{{}}}", (*this)(s.condition), (*this)(s.then), (*this)(s.otherwise));
  }
};

using Examples = std::initializer_list<std::pair<std::string, std::string>>;

std::string tree_of(const std::string& text) { return Writer()(parse({"m.bm", text}).statements); }

void check_expressions(Examples examples) {
  for (const auto& example : examples)
    CHECK(tree_of(format("x = {}", example.first)) == format("x={}", example.second));
}

void check_programs(Examples examples) {
  for (const auto& example : examples) CHECK(tree_of(example.first) == example.second);
}

}  // namespace

TEST_CASE("operators bind as the language says") {
  check_expressions({
      {"a or b and not c < d", "(a or (b and (not all(c < d))))"},
      {"a < p <= b != c", "all(a < p <= b != c)"},
      {"i == 1..n - 1", "all(i == (1 to (n - 1)))"},
      {"a - b + c * d / e @ f", "(a - b + (c * d / e @ f))"},
      {"-a^2 * -b", "((neg (a ^ 2)) * (neg b))"},
      {"a^b^c", "(a ^ (b ^ c))"},
      {"10^-0.4 * 2", "((10 ^ (neg 0.4)) * 2)"},
      {"(a - b) - (c - +d)", "((a - b) - (c - d))"},
      {"f(a)[1][:, j]^2", "(f(a)[1][:, j] ^ 2)"},
      {"a<-1", "all(a < (neg 1))"},
  });
}

TEST_CASE("literals") {
  check_expressions({
      {"[1.5, 1., .5, 1e-3, 2E+2, true, false,]", "[1.5, 1, 0.5, 0.001, 200, 1, 0]"},
      {"1..2.5", "(1 to 2.5)"},
      {"[[1, 0], []]", "[[1, 0], []]"},
      {R"("a \"b\" \\ # (")", R"('a "b" \ # (')"},
      {"[x[t-k] for k in 1..5, j in cols(X)]", "[x[(t - k)] | k=(1 to 5), j=cols(X)]"},
  });
}

TEST_CASE("arguments may be named, beside comparisons") {
  check_expressions({{"f(a == 1, sd = b == 2,)", "f(all(a == 1), sd=all(b == 2))"}, {"flat()", "flat()"}});
}

TEST_CASE("names may start with a reserved word, and use any script") {
  check_expressions({
      {"order + index * notes - iffy", "(order + (index * notes) - iffy)"},
      {"μ + σ_b + 体重 + β₀ + orλ", "(μ + σ_b + 体重 + β₀ + orλ)"},
  });
  check_programs({{"database = 1\nformat ~ beta(1, 1)", "database=1, format~beta(1, 1)"}});
}

TEST_CASE("statements") {
  check_programs({
      {"data y, k = 3, a = column(\"A b\")", "data(y, k=3, a=column('A b'))"},
      {"mu, sigma ~ jeffreys()", "mu, sigma~jeffreys()"},
      {"log(y[2..n]) ~ normal(0, 1)", "log(y[(2 to n)])~normal(0, 1)"},
      {"report d\nreport e[g] = a > b", "report(d), report(e[g]=all(a > b))"},
      {"factor -x", "factor((neg x))"},
      {"fn f(a, b) = a * b\nfn g() = 1", "fn f(a, b)=(a * b), fn g()=1"},
      {"for i in 1..3, j in js { y ~ d() }", "for i=(1 to 3), j=js {y~d()}"},
      {"for i in is\n{\n\n a = 1\n b = 2 }", "for i=is {a=1, b=2}"},
      {"# nothing\n", ""},
  });
}

TEST_CASE("'if' is a statement or a function") {
  check_programs({
      {"if (a) and b { x = if(c, 1, 2) }", "if (a and b) {x=if(c, 1, 2)} {}"},
      {"if (f(a, b)) { }\nx = 1", "if f(a, b) {} {}, x=1"},
      {"if(c, a, b) ~ d()", "if(c, a, b)~d()"},
      {"if a { x = 1 }\n# why\nelse if b { x = 2 } else { x = 3 }", "if a {x=1} {if b {x=2} {x=3}}"},
  });
}

TEST_CASE("a statement continues only in brackets or after an operator") {
  check_programs({
      {"x = a + # so far\n\n  b", "x=(a + b)"},
      {"x = (a # so far\n  + b\n)", "x=(a + b)"},
      {"y ~\n d(1,\n 2)\ndata a,\n b", "y~d(1, 2), data(a, b)"},
      {"x = a\n(y) ~ d()", "x=a, y~d()"},
      {"x = a\n[y] ~ d()", "x=a, [y]~d()"},
  });
}

TEST_CASE("a model means the same however it was saved") {
  for (const char* text :
       {"\uFEFFa = 1\nb = 2", "a = 1\r\nb = 2\r\n", "a = 1 # c\rb = 2\r", "\ta\u00A0=\t1\nb\u2009= 2 "}) {
    CHECK(tree_of(text) == "a=1, b=2");
  }
}

TEST_CASE("spans cover what was written and no more") {
  const Program program = parse({"m.bm", "  m[i] = (a + b)[j] * c  # note\n"});
  CHECK(program.statements[0].span.text() == "m[i] = (a + b)[j] * c");
  const auto& product = std::get<Chain>(std::get<Definition>(program.statements[0].node).value.node);
  CHECK(product.operands[0].span.text() == "(a + b)[j]");
  CHECK(product.operands[1].span.text() == "c");
}

TEST_CASE("long lists and sums are flat") {
  constexpr std::size_t terms = 20'000;
  std::string sum = "x = 0";
  for (std::size_t i = 1; i < terms; ++i) sum += " + 1";
  const Program program = parse({"m.bm", sum});
  CHECK(std::get<Chain>(std::get<Definition>(program.statements[0].node).value.node).operands.size() ==
        terms);
}
