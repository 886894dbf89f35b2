#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "bmi/error.hpp"
#include "bmi/fit.hpp"

// Results and errors as text. Every function returns or writes whole lines of UTF-8.

namespace bmi {

/// The library's version, such as "1.2.0".
std::string_view version();

struct TableOptions {
  bool all = false;     ///< Show every element of a long array, and every value of a discrete quantity.
  bool colour = false;  ///< Use a terminal's escapes for colour.
};

/// A result for a person to read, with as many digits as its precision supports. Control characters in
/// labels are shown as escapes, so the text is safe to send to a terminal.
std::string to_table(const Fit& fit, const TableOptions& options = {});
std::string to_table(const Evaluation& evaluation, const TableOptions& options = {});

/// A result for a program to read. Numbers read back exactly; one that is not finite is `null`.
std::string to_json(const Fit& fit);
std::string to_json(const Evaluation& evaluation);

/// "file:line:column: error: cause", the line with a caret, the notes and the fix. Safe for a terminal.
std::string to_text(const Diagnostic& diagnostic, bool colour = false);
std::string note_text(const Note& note, bool colour = false);

/// Receives a long text piece by piece, in order. Calls never overlap, but may come from any thread.
using Sink = std::function<void(std::string_view)>;

/// The draws as a CSV file, formatted on `threads` threads (0 is every core). If `sink` throws, it is not
/// called again and the exception reaches the caller.
void write_csv(const Draws& draws, const Sink& sink, int threads = 0);

}  // namespace bmi
