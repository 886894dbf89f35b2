#pragma once

#include <span>
#include <variant>

#include "syntax/tree.hpp"

/// Each function makes one piece of the tree from the text that a rule matched and the pieces, in order, that
/// were made inside it.
namespace bmi::syntax::build {

using Piece =
    std::variant<Expr, Identifier, Operator, Argument, Iterator, DataStatement::Item, Statement, Block>;
using Pieces = std::span<Piece>;

Piece identifier(Span span, Pieces pieces);
Piece operator_symbol(Span span, Pieces pieces);

Piece number(Span span, Pieces pieces);
Piece truth(Span span, Pieces pieces);
Piece text(Span span, Pieces pieces);
Piece variable(Span span, Pieces pieces);
Piece group(Span span, Pieces pieces);
Piece argument(Span span, Pieces pieces);
Piece call(Span span, Pieces pieces);
Piece iterator(Span span, Pieces pieces);
Piece array(Span span, Pieces pieces);
Piece whole_axis(Span span, Pieces pieces);
Piece index(Span span, Pieces pieces);
Piece with_sign(Span span, Pieces pieces);
Piece negation(Span span, Pieces pieces);
Piece chain(Span span, Pieces pieces);
Piece range(Span span, Pieces pieces);
Piece comparison(Span span, Pieces pieces);

Piece data_item(Span span, Pieces pieces);
Piece data(Span span, Pieces pieces);
Piece definition(Span span, Pieces pieces);
Piece draw(Span span, Pieces pieces);
Piece report(Span span, Pieces pieces);
Piece factor(Span span, Pieces pieces);
Piece function(Span span, Pieces pieces);
Piece loop(Span span, Pieces pieces);
Piece choice(Span span, Pieces pieces);
Piece block(Span span, Pieces pieces);

}  // namespace bmi::syntax::build
