#include "syntax/words.hpp"

#include "base/diagnostic.hpp"
#include "grammar/tokens.hpp"

namespace bmi::syntax {
namespace {

namespace pegtl = tao::pegtl;

template <typename Rule>
std::string_view leading(std::string_view text) {
  pegtl::memory_input<pegtl::tracking_mode::lazy> in(text.data(), text.size(), "");
  return text.substr(0, pegtl::parse<Rule>(in) ? in.byte() : 0);
}

}  // namespace

bool is_reserved(std::string_view word) { return !word.empty() && leading<grammar::reserved>(word) == word; }

void fail_reserved(Span word) {
  fail(word, format("'{}' is a reserved word, so it cannot be a name", word.text()),
       format("choose another name; a column with this header is read by 'data {0}_ = column(\"{0}\")'",
              word.text()));
}

std::string_view leading_word(std::string_view text) { return leading<grammar::word>(text); }

std::string_view leading_token(std::string_view text) {
  return leading<pegtl::sor<grammar::word, grammar::number, pegtl::utf8::any>>(text);
}

std::string_view after_blanks(std::string_view text) {
  return text.substr(leading<grammar::blanks>(text).size());
}

}  // namespace bmi::syntax
