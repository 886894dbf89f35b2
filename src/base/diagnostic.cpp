#include "base/diagnostic.hpp"

#include <utility>

namespace bmi {
namespace {

std::string one_line(const Diagnostic& diagnostic) {
  const Location& where = diagnostic.where;
  if (where.file.empty()) return diagnostic.message;
  if (where.line == 0) return format("{}: {}", where.file, diagnostic.message);
  return format("{}:{}:{}: {}", where.file, where.line, where.column, diagnostic.message);
}

}  // namespace

Error::Error(Kind kind, Diagnostic diagnostic)
    : std::runtime_error(one_line(diagnostic)), kind_(kind), diagnostic_(std::move(diagnostic)) {}

void fail(Span where, std::string message, std::string hint, std::vector<Note> notes) {
  fail(where.locate(), std::move(message), std::move(hint), std::move(notes));
}

void fail(Location where, std::string message, std::string hint, std::vector<Note> notes) {
  throw Error(Error::Kind::input, {std::move(where), std::move(message), std::move(hint), std::move(notes)});
}

void fail_usage(std::string message, std::string hint) {
  throw Error(Error::Kind::usage, {.message = std::move(message), .hint = std::move(hint)});
}

void fail_internal(std::string_view what) {
  throw Error(Error::Kind::internal, {.message = format("internal error: {}", what),
                                      .hint = "this is a fault in bmi; please report it with the model"});
}

}  // namespace bmi
