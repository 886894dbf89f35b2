#pragma once

// Expressions. A token or two of lookahead decides every choice, so parsing takes linear time.
//
// `Gap` is the space allowed before an operator: `blanks` in a statement, which a line break ends, and
// `lines` inside brackets. After an operator or a comma, a line break never ends anything.

#include "grammar/tokens.hpp"

namespace bmi::grammar {

template <typename Gap>
struct expression;

template <typename Gap>
struct signed_term;

template <typename Gap>
struct negatable;

/// Every cycle in the grammar passes through this rule, so that depth can be limited in one place.
template <typename Rule>
struct nested : seq<Rule> {};

/// A value that must come next, on this line or a later one.
template <typename Rule>
struct operand : seq<lines, expect<Rule>> {};

struct inner : seq<expression<lines>> {};

/// What follows the first item between brackets. A comma may trail.
template <typename Item, typename Close>
struct more_items
    : seq<star<lines, comma, lines, not_at<Close>, expect<Item>>, opt<lines, comma>, lines, expect<Close>> {};

template <typename Item, typename Close>
struct items : seq<lines, sor<Close, seq<expect<Item>, more_items<Item, Close>>>> {};

struct group_end : one<')'> {};
struct arguments_end : one<')'> {};
struct list_end : one<']'> {};

struct group : seq<one<'('>, operand<inner>, lines, expect<group_end>> {};

struct callee : sor<name, key_if> {};
struct argument : seq<opt<at<word, lines, equals>, expect<name>, lines, equals, lines>, expect<inner>> {};

template <typename Gap>
struct call : seq<callee, Gap, one<'('>, items<argument, arguments_end>> {};

template <typename Gap>
struct iterator : seq<expect<name>, Gap, expect<key_in>, operand<expression<Gap>>> {};

struct comprehension_end
    : seq<lines, key_for, lines, iterator<lines>, more_items<iterator<lines>, list_end>> {};
struct list_items : seq<expect<inner>, sor<comprehension_end, more_items<inner, list_end>>> {};
struct array : seq<one<'['>, lines, sor<list_end, list_items>> {};

struct variable : seq<name> {};

template <typename Gap>
struct primary : sor<number, text, group, array, truth, call<Gap>, variable> {};

struct whole_axis : one<':'> {};
struct subscript : sor<whole_axis, inner> {};
struct subscripts : seq<one<'['>, operand<subscript>, more_items<subscript, list_end>> {};

template <typename Gap>
struct indexed : seq<primary<Gap>, star<Gap, subscripts>> {};

// The operators, from tightest to loosest. A rule named `…_tail` extends the operand before it.

template <typename Gap, typename Operator, typename Operand>
struct chain_tail : plus<Gap, Operator, operand<Operand>> {};

template <typename Gap, typename Operator, typename Operand>
struct chain : seq<Operand, opt<chain_tail<Gap, Operator, Operand>>> {};

template <typename Gap>
struct power_tail : seq<Gap, power_operator, operand<nested<signed_term<Gap>>>> {};

template <typename Gap>
struct power : seq<indexed<Gap>, opt<power_tail<Gap>>> {};

template <typename Gap>
struct with_sign : seq<sum_operator, operand<nested<signed_term<Gap>>>> {};

template <typename Gap>
struct signed_term : sor<with_sign<Gap>, power<Gap>> {};

template <typename Gap>
struct product : chain<Gap, product_operator, signed_term<Gap>> {};

template <typename Gap>
struct sum : chain<Gap, sum_operator, product<Gap>> {};

template <typename Gap>
struct range_tail : seq<Gap, range_operator, operand<sum<Gap>>> {};

template <typename Gap>
struct sum_or_range : seq<sum<Gap>, opt<range_tail<Gap>>> {};

template <typename Gap>
struct comparison_tail : plus<Gap, comparison_operator, operand<sum_or_range<Gap>>> {};

template <typename Gap>
struct comparison : seq<sum_or_range<Gap>, opt<comparison_tail<Gap>>> {};

template <typename Gap>
struct negation : seq<key_not, operand<nested<negatable<Gap>>>> {};

template <typename Gap>
struct negatable : sor<negation<Gap>, comparison<Gap>> {};

template <typename Gap>
struct conjunction : chain<Gap, and_operator, negatable<Gap>> {};

template <typename Gap>
struct disjunction : chain<Gap, or_operator, conjunction<Gap>> {};

template <typename Gap>
struct expression : seq<nested<disjunction<Gap>>> {};

}  // namespace bmi::grammar
