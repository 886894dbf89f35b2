#include "syntax/habits.hpp"

#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "data/text.hpp"
#include "syntax/words.hpp"

namespace bmi::syntax {
namespace {

using data::in_quotes;

struct Habit {
  std::string_view spelling;
  std::string_view hint;
};

constexpr std::string_view comments = "a comment starts with '#'";
constexpr std::string_view given_once = "a name is given its value once, with '='; add up terms with 'sum'";
constexpr std::string_view quotes = "put text between plain double quotes, as in \"placebo\"";
constexpr std::string_view dash =
    "it is a typographic dash; subtract with a plain '-', or write a range as '1..n'";

// Longer marks come before their parts.
constexpr auto marks = std::to_array<Habit>({
    {"%*%", "the matrix product is '@'"},
    {"%", "for a remainder write 'a - b * floor(a / b)'; a comment starts with '#'"},
    {"**", "a power is written with '^'"},
    {"//", comments},
    {"/*", comments},
    {".*", "'*' is already elementwise"},
    {"./", "'/' is already elementwise"},
    {".^", "'^' is already elementwise"},
    {"...", "a range has two dots, as in '1..n'"},
    {"&&", "write 'and'"},
    {"&", "write 'and'"},
    {"||", "write 'or'"},
    {"|",
     "write 'or'; a density is 'log_density(normal(mu, sigma), y)', and a group effect is "
     "'u[group] ~ normal(0, tau)'"},
    {"<>", "write '!='"},
    {"=<", "write '<='"},
    {"=>", "write '>='"},
    {":=", "define a name with '='"},
    {"+=", given_once},
    {"-=", given_once},
    {"*=", given_once},
    {"!", "write 'not'"},
    {"?", "choose between values with 'if(condition, a, b)'"},
    {";", "leave it out, and put each statement on a line of its own"},
    {"$", "name the column in a 'data' statement, then use that name alone"},
    {"\\", "a statement continues when a bracket is open or the line ends in an operator"},
    {"`", "a column whose header is not a name is read by 'data x = column(\"its header\")'"},
    {"‘", quotes},
    {"’", quotes},
    {"–", dash},
    {"—", dash},
    {"·", "multiply with '*'; the decimal mark is a point"},
    {"…", "a range has two plain dots, as in '1..n'"},
    {"∞", "write 'inf'"},
    {"←", "define a name with '='"},
});

constexpr std::string_view no_types =
    "bmi needs no declarations: 'mu ~ normal(0, 1)' makes a parameter, and 'data y' reads a column";
constexpr std::string_view no_sections =
    "a model has no sections: write 'data y', the priors, the likelihood and each 'report' in order";
constexpr std::string_view no_imports =
    "a model needs no imports: write 'data y', the priors and the likelihood";
constexpr std::string_view functions = "define a function with 'fn f(x) = ...'";

// These are ordinary names in bmi, so they count only when a declaration or a block follows.
constexpr auto first_words = std::to_array<Habit>({
    {"real", no_types},
    {"int", no_types},
    {"vector", no_types},
    {"row_vector", no_types},
    {"matrix", no_types},
    {"array", no_types},
    {"simplex", no_types},
    {"ordered", no_types},
    {"cov_matrix", no_types},
    {"corr_matrix", no_types},
    {"var", no_types},
    {"let", no_types},
    {"model", no_sections},
    {"parameters", no_sections},
    {"transformed", no_sections},
    {"generated", no_sections},
    {"functions", no_sections},
    {"def", functions},
    {"function", functions},
    {"import", no_imports},
    {"from", no_imports},
    {"library", no_imports},
    {"with", no_sections},
    {"cholesky_factor_corr", no_types},
    {"cholesky_factor_cov", no_types},
    {"positive_ordered", no_types},
    {"unit_vector", no_types},
    {"elif", "write 'else if'"},
    {"while", "repeat with 'for i in 1..n { ... }'"},
});

[[noreturn]] void refuse(const Failure& failure, std::string_view part, std::string_view hint) {
  fail(failure.span_of(part), format("{} cannot be used here", in_quotes(part)), std::string(hint));
}

void diagnose_statement(const Failure& failure) {
  const std::string_view line = failure.line();
  const std::string_view first = leading_word(line);
  const std::string_view rest = after_blanks(line.substr(first.size()));
  if (first == "target" && rest.starts_with("+=")) {
    refuse(failure, rest.substr(0, 2), "add to the log likelihood with 'factor', as in 'factor -x^2 / 2'");
  }
  if (first == "data" && rest.starts_with('{')) refuse(failure, rest.substr(0, 1), no_sections);
  if (first == "for" && rest.starts_with('(')) {
    refuse(failure, rest.substr(0, 1), "a loop has no brackets: 'for i in 1..n { ... }'");
  }
  // `x <- 1` reads as `x < -1`, so it fails only later.
  const std::size_t arrow = failure.before.find("<-");
  if (arrow != std::string_view::npos && failure.before.find_first_of("~=") > arrow && first != "if" &&
      (failure.expected == Expected::relation || failure.expected == Expected::statement_end)) {
    refuse(failure, failure.before.substr(arrow, 2), "define a name with '='");
  }
  const auto habit = std::ranges::find(first_words, first, &Habit::spelling);
  const bool declares = failure.expected == Expected::relation || rest.starts_with('<');
  if (habit != first_words.end() && declares) refuse(failure, first, habit->hint);
}

void diagnose_mark(const Failure& failure) {
  const std::string_view line = failure.line();
  const std::size_t at = failure.before.size();
  for (const auto& [mark, hint] : marks) {
    // The grammar may have accepted the start of a mark, such as the first `*` of `**`.
    const std::size_t start = line.find(mark, at - std::min(at, mark.size() - 1));
    if (start <= at) refuse(failure, line.substr(start, mark.size()), hint);
  }
}

void diagnose_token(const Failure& failure) {
  const std::string_view token = failure.token.text();
  const std::string_view rest = failure.after.substr(token.size());
  const std::string_view before = data::trimmed(failure.before);
  const bool follows_value = failure.expected != Expected::value && failure.expected != Expected::name;
  if (token == "'") {
    const bool is_postfix = follows_value && failure.expected != Expected::statement;
    refuse(failure, token, is_postfix ? "write 'transpose(X)'; a name cannot hold a prime" : quotes);
  }
  if (token == ":") {
    const bool opens_block = failure.expected == Expected::block && after_blanks(rest).empty();
    refuse(failure, token,
           opens_block ? "put the statements between '{' and '}'" : "a range is written '1..n'");
  }
  if (token.starts_with('.') && follows_value && before.size() == failure.before.size() &&
      (token.size() > 1 || !leading_word(rest).empty())) {
    for (const std::string_view module : {"pm", "np", "pt", "jnp", "dist", "math"}) {
      if (before.ends_with(module) && rest.find('(') != std::string_view::npos) {
        refuse(failure, token.substr(0, 1),
               "there are no modules: write 'exp(x)', and 'mu ~ normal(0, 1)' for a parameter");
      }
    }
    refuse(failure, token.substr(0, 1), "a name cannot hold a dot; use '_', as in 'sigma_y'");
  }
  if ((token == "T" || token == "I") && before.ends_with(')') &&
      after_blanks(rest).find_first_of("[(") == 0) {
    refuse(failure, token, "give bounds with 'truncated(normal(0, 1), lower = 0)' or 'censored'");
  }
  if ((token == "," || token == "]") && before.ends_with('[')) {
    fail(failure.token, "an index is missing", "write ':' for a whole axis, as in 'M[:, j]'");
  }
}

}  // namespace

Span Failure::span_of(std::string_view part) const {
  const auto begin = static_cast<std::size_t>(part.data() - token.source->text.data());
  return {token.source, begin, begin + part.size()};
}

void diagnose_habit(const Failure& failure) {
  diagnose_statement(failure);
  diagnose_mark(failure);
  diagnose_token(failure);
}

}  // namespace bmi::syntax
