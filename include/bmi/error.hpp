#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace bmi {

/// A place in a model or a data file. Lines and columns count from 1, columns in characters; 0 is unknown.
struct Location {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
  std::size_t length = 0;  ///< How many characters of the line are meant.
  std::string excerpt;     ///< The whole line, without its ending.
};

/// A second place that bears on a fault, such as the cell behind a bad value.
struct Note {
  Location where;
  std::string message;
};

/// What went wrong, where, and what to do about it.
struct Diagnostic {
  Location where;
  std::string message;
  std::string hint;  ///< The likely fix; empty when none is plain.
  std::vector<Note> notes;
};

/// The only exception that the library throws by design. `what()` is "file:line:column: message".
class Error : public std::runtime_error {
 public:
  enum class Kind {
    input,     ///< The model or the data is wrong, or the question has no answer.
    usage,     ///< An option has a bad value.
    internal,  ///< A fault in bmi.
  };

  Error(Kind kind, Diagnostic diagnostic);

  Kind kind() const { return kind_; }
  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Kind kind_;
  Diagnostic diagnostic_;
};

}  // namespace bmi
