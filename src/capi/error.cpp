#include "bmi/error.hpp"

#include <exception>
#include <new>
#include <utility>

#include "bmi/output.hpp"
#include "capi/boundary.hpp"

/// It owns nothing, so that one can be a constant for when there is no memory to make another.
struct bmi_error {
  int kind;
  const char* text;
  const char* hint;
  std::span<const bmi_span> spans;
};

namespace bmi::capi {
namespace {

constexpr bmi_span nowhere{.message = "out of memory", .file = "", .excerpt = ""};
constexpr bmi_error out_of_memory{BMI_ERROR_INPUT, "error: out of memory\n", "", {&nowhere, 1}};

bmi_span span_of(const Location& where, const std::string& message) {
  return {message.c_str(), where.file.c_str(), where.excerpt.c_str(), where.line, where.column, where.length};
}

class OwnedError : public bmi_error {
 public:
  OwnedError(int of_kind, Diagnostic diagnostic)
      : diagnostic_(std::move(diagnostic)), text_(to_text(diagnostic_)) {
    spans_.push_back(span_of(diagnostic_.where, diagnostic_.message));
    for (const Note& note : diagnostic_.notes) spans_.push_back(span_of(note.where, note.message));
    bmi_error::operator=({of_kind, text_.c_str(), diagnostic_.hint.c_str(), spans_});
  }

 private:
  Diagnostic diagnostic_;
  std::string text_;
  std::vector<bmi_span> spans_;
};

int code_of(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::input: return BMI_ERROR_INPUT;
    case Error::Kind::usage: return BMI_ERROR_USAGE;
    case Error::Kind::internal: break;
  }
  return BMI_ERROR_INTERNAL;
}

}  // namespace

void refuse(std::string message, std::string hint) {
  throw Error(Error::Kind::usage, {.message = std::move(message), .hint = std::move(hint)});
}

void refuse_null(std::string_view argument) { refuse("`" + std::string(argument) + "` is NULL"); }

void refuse_name(std::string_view kind, std::string_view name, const std::vector<std::string_view>& choices) {
  std::string hint;
  for (const std::string_view choice : choices)
    hint.append(hint.empty() ? "choose from " : ", ").append(choice);
  refuse("there is no " + std::string(kind) + " called '" + std::string(name) + "' here", hint);
}

std::size_t require_index(std::size_t index, std::size_t count, std::string_view list) {
  if (index < count) return index;
  refuse("index " + std::to_string(index) + " is past the end of the " + std::string(list),
         "they count from 0, and there are " + std::to_string(count));
}

bmi_error* current_error() noexcept {
  try {
    try {
      throw;
    } catch (const Error& error) {
      return new OwnedError(code_of(error.kind()), error.diagnostic());
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& fault) {
      return new OwnedError(BMI_ERROR_INTERNAL, {.message = std::string("internal error: ") + fault.what()});
    } catch (...) {
      return new OwnedError(BMI_ERROR_USAGE, {.message = "a callback threw an exception"});
    }
  } catch (...) {
    return const_cast<bmi_error*>(&out_of_memory);
  }
}

}  // namespace bmi::capi

int bmi_error_kind(const bmi_error* error) { return error ? error->kind : 0; }

const char* bmi_error_text(const bmi_error* error) { return error ? error->text : ""; }

const char* bmi_error_hint(const bmi_error* error) { return error ? error->hint : ""; }

const bmi_span* bmi_error_span(const bmi_error* error, size_t index) {
  return error && index < error->spans.size() ? &error->spans[index] : nullptr;
}

void bmi_error_free(bmi_error* error) {
  if (error != &bmi::capi::out_of_memory) delete static_cast<bmi::capi::OwnedError*>(error);
}
