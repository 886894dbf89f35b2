#pragma once

// The words and marks of the model language. The text is UTF-8 and its lines end in a line feed.

#include <tao/pegtl.hpp>

namespace bmi::grammar {

using namespace tao::pegtl;

/// Commits to `Rule`: anything else here is a syntax error, raised where the rule would have begun.
template <typename Rule>
struct expect : sor<Rule, tao::pegtl::raise<Rule>> {};

// Space. No-break, thin and zero-width spaces arrive with text pasted from papers and web pages.

struct wide_space : utf8::ranges<0xA0, 0xA0, 0x2000, 0x200B, 0x202F, 0x202F, 0x3000, 0x3000, 0xFEFF> {};
struct comment : seq<one<'#'>, star<not_one<'\n'>>> {};

/// Space within one line.
struct blanks : star<sor<one<' ', '\t', '\f'>, wide_space, comment>> {};

/// Space that may run over several lines.
struct lines : list<blanks, one<'\n'>> {};

// Names. A letter is any code point outside the blocks of spaces, punctuation and symbols.

struct wide_letter : utf8::ranges<0xAA, 0xAA, 0xB5, 0xB5, 0xBA, 0xBA, 0xC0, 0xD6, 0xD8, 0xF6, 0xF8, 0x2C1,  //
                                  0x370, 0x37D, 0x386, 0x1FFF, 0x2100, 0x214F, 0x2C00, 0x2DFF,              //
                                  0x3005, 0x3007, 0x3040, 0xD7FF, 0xF900, 0xFDFF, 0xFE70, 0xFEFC,           //
                                  0xFF21, 0xFF3A, 0xFF41, 0xFF5A, 0xFF66, 0xFFDC,                           //
                                  0x10000, 0x1EFFF, 0x20000, 0x3FFFF> {};

/// Combining accents, joiners, superscripts and subscripts, as in `x̄`, `σ²` and `β₀`.
struct letter_mark : utf8::ranges<0xB2, 0xB3, 0xB9, 0xB9, 0x300, 0x36F, 0x200C, 0x200D, 0x2070, 0x209F> {};

struct word_start : sor<identifier_first, wide_letter> {};
struct word_part : sor<identifier_other, wide_letter, letter_mark> {};
struct word : seq<word_start, star<word_part>> {};

template <char... Letters>
struct key : seq<string<Letters...>, not_at<word_part>> {};

struct key_and : key<'a', 'n', 'd'> {};
struct key_data : key<'d', 'a', 't', 'a'> {};
struct key_else : key<'e', 'l', 's', 'e'> {};
struct key_factor : key<'f', 'a', 'c', 't', 'o', 'r'> {};
struct key_false : key<'f', 'a', 'l', 's', 'e'> {};
struct key_fn : key<'f', 'n'> {};
struct key_for : key<'f', 'o', 'r'> {};
struct key_if : key<'i', 'f'> {};
struct key_in : key<'i', 'n'> {};
struct key_not : key<'n', 'o', 't'> {};
struct key_or : key<'o', 'r'> {};
struct key_report : key<'r', 'e', 'p', 'o', 'r', 't'> {};
struct key_true : key<'t', 'r', 'u', 'e'> {};

struct reserved : sor<key_and, key_data, key_else, key_factor, key_false, key_fn, key_for, key_if, key_in,
                      key_not, key_or, key_report, key_true> {};

struct name : seq<not_at<reserved>, word> {};

// Literals.

struct digits : plus<digit> {};
struct decimal_point : seq<one<'.'>, not_at<one<'.'>>> {};  // `1..n` has none
struct mantissa : sor<seq<digits, opt<decimal_point, star<digit>>>, seq<decimal_point, digits>> {};
struct number : seq<mantissa, opt<one<'e', 'E'>, opt<one<'+', '-'>>, digits>> {};

struct truth : sor<key_true, key_false> {};

struct escape : seq<one<'\\'>, one<'"', '\\', 'n', 't'>> {};
struct text_part : if_then_else<at<one<'\\'>>, expect<escape>, not_one<'"', '\n'>> {};
struct closed_text : seq<one<'"'>, star<text_part>, one<'"'>> {};
struct text : seq<at<one<'"'>>, expect<closed_text>> {};

// Operators.

struct or_operator : key_or {};
struct and_operator : key_and {};
struct comparison_operator : sor<seq<one<'<', '>', '=', '!'>, one<'='>>, one<'<', '>'>> {};
struct range_operator : seq<two<'.'>, not_at<one<'.'>>> {};
struct sum_operator : one<'+', '-'> {};
struct product_operator : one<'*', '/', '@'> {};
struct power_operator : one<'^'> {};

// Punctuation.

struct comma : one<','> {};
struct equals : seq<one<'='>, not_at<one<'='>>> {};
struct tilde : one<'~'> {};

}  // namespace bmi::grammar
