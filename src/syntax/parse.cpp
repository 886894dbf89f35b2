#include "syntax/parse.hpp"

#include <algorithm>
#include <utility>

#include "base/diagnostic.hpp"
#include "data/text.hpp"
#include "grammar/statements.hpp"
#include "syntax/build.hpp"
#include "syntax/explain.hpp"
#include "syntax/typography.hpp"

namespace bmi::syntax {
namespace {

namespace pegtl = tao::pegtl;

using Input = pegtl::memory_input<pegtl::tracking_mode::lazy>;
using Build = build::Piece (*)(Span, build::Pieces);

/// The pieces of the tree that have been built and not yet made part of a larger one.
class Stack {
 public:
  explicit Stack(const Source& source) : source_(source) {}

  Span span(const char* begin, const char* end) const {
    const char* const start = source_.text.data();
    return {&source_, static_cast<std::size_t>(begin - start), static_cast<std::size_t>(end - start)};
  }

  std::size_t size() const { return pieces_.size(); }
  const char* start_of_last() const { return extents_.back().begin; }
  Block take_block() { return std::get<Block>(std::move(pieces_.back())); }

  /// Replaces the pieces from `first` on with the one that `make` builds from them.
  void reduce(std::size_t first, Build make, const char* begin, const char* end) {
    std::size_t height = 1;
    for (std::size_t i = first; i < size(); ++i) height = std::max(height, extents_[i].height + 1);
    if (height > max_nesting) too_deep(begin);
    build::Piece piece = make(span(begin, end), std::span(pieces_).subspan(first));
    // Count the levels that a reader sees, so that a call or a block is one and not two.
    if (!std::holds_alternative<Expr>(piece) && !std::holds_alternative<Statement>(piece)) --height;
    drop_from(first);
    pieces_.push_back(std::move(piece));
    extents_.push_back({begin, height});
  }

  void drop_from(std::size_t first) {
    while (size() > first) {
      pieces_.pop_back();
      extents_.pop_back();
    }
  }

  void descend(const char* at) {
    if (++depth_ > max_nesting) too_deep(at);
  }
  void ascend() { --depth_; }

 private:
  struct Extent {
    const char* begin;
    std::size_t height;
  };

  [[noreturn]] void too_deep(const char* at) const {
    fail(span(at, at + 1), format("this is nested too deeply: the limit is {} levels", max_nesting),
         "give the inner parts names of their own");
  }

  const Source& source_;
  std::vector<build::Piece> pieces_;
  std::vector<Extent> extents_;
  std::size_t depth_ = 0;
};

/// The action that builds a piece from those made inside its rule and, for a tail, the operand before it.
template <Build make, bool is_tail = false>
struct Builds : pegtl::maybe_nothing {
  template <typename Rule, pegtl::apply_mode apply, pegtl::rewind_mode rewind,
            template <typename...> class Action, template <typename...> class Control>
  static bool match(Input& in, Stack& stack) {
    if constexpr (apply == pegtl::apply_mode::nothing) {
      return pegtl::match<Rule, apply, rewind, Action, Control>(in, stack);
    } else {
      const std::size_t size = stack.size();
      const char* const begin = is_tail ? stack.start_of_last() : in.current();
      if (!pegtl::match<Rule, apply, rewind, Action, Control>(in, stack)) {
        stack.drop_from(size);
        return false;
      }
      stack.reduce(is_tail ? size - 1 : size, make, begin, in.current());
      return true;
    }
  }
};

template <Build make>
using Extends = Builds<make, true>;

struct LimitsDepth : pegtl::maybe_nothing {
  template <typename Rule, pegtl::apply_mode apply, pegtl::rewind_mode rewind,
            template <typename...> class Action, template <typename...> class Control>
  static bool match(Input& in, Stack& stack) {
    stack.descend(in.current());
    const bool matched = pegtl::match<Rule, apply, rewind, Action, Control>(in, stack);
    stack.ascend();
    return matched;
  }
};

// clang-format off
template <typename Rule> struct On : pegtl::nothing<Rule> {};
template <typename Rule> struct On<grammar::nested<Rule>> : LimitsDepth {};

template <> struct On<grammar::name> : Builds<build::identifier> {};
template <> struct On<grammar::callee> : Builds<build::identifier> {};
template <> struct On<grammar::or_operator> : Builds<build::operator_symbol> {};
template <> struct On<grammar::and_operator> : Builds<build::operator_symbol> {};
template <> struct On<grammar::comparison_operator> : Builds<build::operator_symbol> {};
template <> struct On<grammar::sum_operator> : Builds<build::operator_symbol> {};
template <> struct On<grammar::product_operator> : Builds<build::operator_symbol> {};
template <> struct On<grammar::power_operator> : Builds<build::operator_symbol> {};

template <> struct On<grammar::number> : Builds<build::number> {};
template <> struct On<grammar::truth> : Builds<build::truth> {};
template <> struct On<grammar::text> : Builds<build::text> {};
template <> struct On<grammar::variable> : Builds<build::variable> {};
template <> struct On<grammar::group> : Builds<build::group> {};
template <> struct On<grammar::argument> : Builds<build::argument> {};
template <> struct On<grammar::array> : Builds<build::array> {};
template <> struct On<grammar::whole_axis> : Builds<build::whole_axis> {};
template <> struct On<grammar::subscripts> : Extends<build::index> {};
template <typename Gap> struct On<grammar::call<Gap>> : Builds<build::call> {};
template <typename Gap> struct On<grammar::iterator<Gap>> : Builds<build::iterator> {};
template <typename Gap> struct On<grammar::with_sign<Gap>> : Builds<build::with_sign> {};
template <typename Gap> struct On<grammar::negation<Gap>> : Builds<build::negation> {};
template <typename Gap> struct On<grammar::power_tail<Gap>> : Extends<build::chain> {};
template <typename Gap> struct On<grammar::range_tail<Gap>> : Extends<build::range> {};
template <typename Gap> struct On<grammar::comparison_tail<Gap>> : Extends<build::comparison> {};
template <typename... Parts> struct On<grammar::chain_tail<Parts...>> : Extends<build::chain> {};

template <> struct On<grammar::data_item> : Builds<build::data_item> {};
template <> struct On<grammar::data_statement> : Builds<build::data> {};
template <> struct On<grammar::definition_tail> : Extends<build::definition> {};
template <> struct On<grammar::draw_tail> : Extends<build::draw> {};
template <> struct On<grammar::report_statement> : Builds<build::report> {};
template <> struct On<grammar::factor_statement> : Builds<build::factor> {};
template <> struct On<grammar::function_statement> : Builds<build::function> {};
template <> struct On<grammar::for_statement> : Builds<build::loop> {};
template <> struct On<grammar::if_statement> : Builds<build::choice> {};
template <> struct On<grammar::block> : Builds<build::block> {};
template <> struct On<grammar::program> : Builds<build::block> {};

template <typename Rule> constexpr Expected expected = Expected::value;
template <> constexpr Expected expected<grammar::name> = Expected::name;
template <> constexpr Expected expected<grammar::statement> = Expected::statement;
template <> constexpr Expected expected<grammar::statement_end> = Expected::statement_end;
template <> constexpr Expected expected<grammar::tilde> = Expected::relation;
template <> constexpr Expected expected<grammar::equals> = Expected::function_body;
template <> constexpr Expected expected<grammar::parameters> = Expected::parameters;
template <> constexpr Expected expected<grammar::key_in> = Expected::in;
template <> constexpr Expected expected<grammar::block> = Expected::block;
template <> constexpr Expected expected<grammar::group_end> = Expected::group_end;
template <> constexpr Expected expected<grammar::arguments_end> = Expected::arguments_end;
template <> constexpr Expected expected<grammar::list_end> = Expected::list_end;
template <> constexpr Expected expected<grammar::closed_text> = Expected::text_end;
template <> constexpr Expected expected<grammar::escape> = Expected::escape;
// clang-format on

template <typename Rule>
struct Explains : pegtl::normal<Rule> {
  [[noreturn]] static void raise(const Input& in, Stack& stack) {
    explain(stack.span(in.current(), in.current()), expected<Rule>);
  }
};

}  // namespace

Program parse(Source source) {
  source = data::decode(std::move(source), "UTF-8", "save the model as plain text in UTF-8");
  source.text = with_plain_marks(source.text);
  auto text = std::make_unique<const Source>(std::move(source));
  Stack stack(*text);
  Input in(text->text, "");
  ensure(pegtl::parse<grammar::program, On, Explains>(in, stack), "the grammar explains every failure");
  return {std::move(text), stack.take_block()};
}

}  // namespace bmi::syntax
