#pragma once

// Statements, and `program`, the rule for a whole model file.

#include "grammar/expressions.hpp"

namespace bmi::grammar {

struct statement;

struct outer : seq<expression<blanks>> {};

struct statement_end : at<sor<one<'\n', '}'>, eof>> {};

template <typename End>
struct statements : seq<lines, until<End, expect<statement>, blanks, expect<statement_end>, lines>> {};

struct block : seq<one<'{'>, nested<statements<one<'}'>>>> {};

template <typename Item>
struct comma_separated : seq<Item, star<blanks, comma, lines, Item>> {};

struct data_item : seq<expect<name>, opt<blanks, equals, operand<outer>>> {};
struct data_statement : seq<key_data, blanks, comma_separated<data_item>> {};

struct report_statement : seq<key_report, blanks, expect<outer>, opt<blanks, equals, operand<outer>>> {};

struct factor_statement : seq<key_factor, blanks, expect<outer>> {};

struct parameters : seq<one<'('>, items<name, arguments_end>> {};
struct function_statement
    : seq<key_fn, blanks, expect<name>, blanks, expect<parameters>, blanks, expect<equals>, operand<outer>> {
};

struct for_statement : seq<key_for, blanks, comma_separated<iterator<blanks>>, lines, expect<block>> {};

/// Only its comma tells the function `if(c, a, b)` from the statement `if (c) { … }`.
struct if_function : seq<key_if, blanks, one<'('>, lines, inner, lines, comma> {};

struct if_statement;
struct else_branch : seq<lines, key_else, lines, sor<nested<if_statement>, expect<block>>> {};
struct if_statement
    : seq<not_at<if_function>, key_if, blanks, expect<outer>, lines, expect<block>, opt<else_branch>> {};

struct definition_tail : seq<equals, operand<outer>> {};
struct draw_tail : seq<star<comma, operand<outer>, blanks>, expect<tilde>, operand<outer>> {};
struct relation : seq<outer, blanks, sor<definition_tail, draw_tail>> {};

struct statement : sor<data_statement, report_statement, factor_statement, function_statement, for_statement,
                       if_statement, relation> {};

struct program : statements<eof> {};

}  // namespace bmi::grammar
