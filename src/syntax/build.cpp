#include "syntax/build.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/diagnostic.hpp"
#include "data/text.hpp"
#include "syntax/words.hpp"

namespace bmi::syntax::build {
namespace {

using bmi::data::in_quotes;

template <typename Kind>
Kind take(Piece& piece) {
  return std::get<Kind>(std::move(piece));
}

template <typename Kind>
std::vector<Kind> take_all(Pieces pieces) {
  std::vector<Kind> taken;
  for (Piece& piece : pieces) {
    if (std::holds_alternative<Kind>(piece)) taken.push_back(take<Kind>(piece));
  }
  return taken;
}

ExprPtr boxed(Piece& piece) { return std::make_unique<const Expr>(take<Expr>(piece)); }

/// The value after `=`, in the statements that may go without one.
ExprPtr value_if_given(Pieces pieces) { return pieces.size() > 1 ? boxed(pieces[1]) : nullptr; }

void refuse_reserved(const Expr& target) {
  if (is_reserved(target.span.text())) fail_reserved(target.span);
}

bool is_name_or_element(const Expr& target) {
  const auto* element = std::get_if<Index>(&target.node);
  return std::holds_alternative<Name>((element ? *element->array : target).node);
}

}  // namespace

Piece identifier(Span span, Pieces) { return Identifier{std::string(span.text()), span}; }

Piece operator_symbol(Span span, Pieces) {
  using enum Operator;
  using Spelling = std::pair<std::string_view, Operator>;
  static constexpr auto spellings = std::to_array<Spelling>({{"+", add},
                                                             {"-", subtract},
                                                             {"*", multiply},
                                                             {"/", divide},
                                                             {"@", matmul},
                                                             {"^", power},
                                                             {"<", less},
                                                             {"<=", less_equal},
                                                             {">", greater},
                                                             {">=", greater_equal},
                                                             {"==", equal},
                                                             {"!=", not_equal},
                                                             {"and", logical_and},
                                                             {"or", logical_or}});
  return std::ranges::find(spellings, span.text(), &Spelling::first)->second;
}

Piece number(Span span, Pieces) {
  const std::string_view digits = span.text();
  double value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
    fail(span, format("the number {} is out of range", in_quotes(digits)),
         "numbers run from about 1e-308 to 1e308 in size; write 'inf' for infinity");
  }
  return Expr{span, Number{value}};
}

Piece truth(Span span, Pieces) { return Expr{span, Number{span.text() == "true" ? 1.0 : 0.0}}; }

Piece text(Span span, Pieces) {
  const std::string_view written = span.text();
  std::string value;
  for (std::size_t i = 1; i + 1 < written.size(); ++i) {
    char c = written[i];
    if (c == '\\') {
      c = written[++i];
      if (c == 'n') c = '\n';
      if (c == 't') c = '\t';
    }
    value += c;
  }
  return Expr{span, Text{std::move(value)}};
}

Piece variable(Span span, Pieces pieces) { return Expr{span, Name{take<Identifier>(pieces[0]).text}}; }

Piece group(Span span, Pieces pieces) { return Expr{span, take<Expr>(pieces[0]).node}; }

Piece argument(Span, Pieces pieces) {
  Identifier name = pieces.size() > 1 ? take<Identifier>(pieces[0]) : Identifier();
  return Argument{std::move(name), boxed(pieces.back())};
}

Piece call(Span span, Pieces pieces) {
  return Expr{span, Call{take<Identifier>(pieces[0]), take_all<Argument>(pieces)}};
}

Piece iterator(Span, Pieces pieces) { return Iterator{take<Identifier>(pieces[0]), boxed(pieces[1])}; }

Piece array(Span span, Pieces pieces) {
  std::vector<Iterator> iterators = take_all<Iterator>(pieces);
  if (iterators.empty()) return Expr{span, List{take_all<Expr>(pieces)}};
  return Expr{span, Comprehension{boxed(pieces[0]), std::move(iterators)}};
}

Piece whole_axis(Span span, Pieces) { return Expr{span, WholeAxis{}}; }

Piece index(Span span, Pieces pieces) {
  return Expr{span, Index{boxed(pieces[0]), take_all<Expr>(pieces.subspan(1))}};
}

Piece with_sign(Span span, Pieces pieces) {
  if (take<Operator>(pieces[0]) == Operator::add) return group(span, pieces.subspan(1));
  return Expr{span, Unary{Operator::negate, boxed(pieces[1])}};
}

Piece negation(Span span, Pieces pieces) {
  return Expr{span, Unary{Operator::logical_not, boxed(pieces[0])}};
}

Piece chain(Span span, Pieces pieces) {
  return Expr{span, Chain{take_all<Expr>(pieces), take_all<Operator>(pieces)}};
}

Piece range(Span span, Pieces pieces) { return Expr{span, Range{boxed(pieces[0]), boxed(pieces[1])}}; }

Piece comparison(Span span, Pieces pieces) {
  return Expr{span, Comparison{take_all<Expr>(pieces), take_all<Operator>(pieces)}};
}

Piece data_item(Span, Pieces pieces) {
  return DataStatement::Item{take<Identifier>(pieces[0]), value_if_given(pieces)};
}

Piece data(Span span, Pieces pieces) {
  return Statement{span, DataStatement{take_all<DataStatement::Item>(pieces)}};
}

Piece definition(Span span, Pieces pieces) {
  Expr target = take<Expr>(pieces[0]);
  refuse_reserved(target);
  if (std::holds_alternative<Comparison>(target.node)) {
    // Most likely Stan's `real<lower=0> sigma`.
    fail(target.span, "the left side of '=' is a comparison",
         "bmi needs no declarations or bounds: 'sigma ~ half_normal(1)' makes a positive parameter");
  }
  if (!is_name_or_element(target)) {
    fail(target.span, "the left side of '=' must be a name or an element, such as 'm' or 'm[i, j]'",
         std::holds_alternative<Call>(target.node)
             ? "define a function with 'fn f(x) = ...'; for a link, apply its inverse on the right, as in "
               "'p = inv_logit(eta)'"
             : "");
  }
  return Statement{span, Definition{std::move(target), take<Expr>(pieces[1])}};
}

Piece draw(Span span, Pieces pieces) {
  std::vector<Expr> targets = take_all<Expr>(pieces.first(pieces.size() - 1));
  std::ranges::for_each(targets, refuse_reserved);
  return Statement{span, Draw{std::move(targets), take<Expr>(pieces.back())}};
}

Piece report(Span span, Pieces pieces) {
  Expr target = take<Expr>(pieces[0]);
  ExprPtr value = value_if_given(pieces);
  refuse_reserved(target);
  if (value ? !is_name_or_element(target) : !std::holds_alternative<Name>(target.node)) {
    fail(target.span, "a reported quantity needs a name", "name it, as in 'report gain = b - a'");
  }
  return Statement{span, Report{std::move(target), std::move(value)}};
}

Piece factor(Span span, Pieces pieces) { return Statement{span, Factor{take<Expr>(pieces[0])}}; }

Piece function(Span span, Pieces pieces) {
  return Statement{span,
                   FunctionDefinition{take<Identifier>(pieces[0]), take_all<Identifier>(pieces.subspan(1)),
                                      take<Expr>(pieces.back())}};
}

Piece loop(Span span, Pieces pieces) {
  return Statement{span, For{take_all<Iterator>(pieces), take<Block>(pieces.back())}};
}

Piece choice(Span span, Pieces pieces) {
  const bool has_else_block = pieces.size() > 2 && std::holds_alternative<Block>(pieces[2]);
  Block otherwise = has_else_block ? take<Block>(pieces[2]) : take_all<Statement>(pieces);
  return Statement{span, If{take<Expr>(pieces[0]), take<Block>(pieces[1]), std::move(otherwise)}};
}

Piece block(Span, Pieces pieces) { return take_all<Statement>(pieces); }

}  // namespace bmi::syntax::build
