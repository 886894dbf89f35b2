#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "bmi/output.hpp"
#include "cli/descriptor.hpp"
#include "cli/inputs.hpp"

namespace bmi::cli {

/// Makes every failed write an `Error`, where some would end the process by a signal. Throws if standard
/// output is closed, since the next file opened would take its place.
void prepare_to_write();

/// Writes to standard output, or throws.
void print(std::string_view text);

/// A file that is written whole or not at all. A device or a pipe is written as it stands.
class OutputFile {
 public:
  /// Throws unless `path` can be written without harming an input. Changes nothing.
  OutputFile(std::string path, const Inputs& inputs, std::string option);

  /// Throws if one would replace the other.
  void require_apart_from(const OutputFile& other) const;

  /// Replaces the file with the text that `produce` sends to its sink. After Ctrl-C the text is
  /// partial, so it goes to a new file beside this one, and the user is told.
  void write(const std::function<void(const Sink&)>& produce) const;
  void write(std::string_view text) const {
    write([text](const Sink& sink) { sink(text); });
  }

  const std::string& name() const { return name_; }

  /// A file to read and write, which has no name. It is on the disk that the user chose for this one, unless
  /// this is a device or a pipe.
  Descriptor scratch() const;

 private:
  std::string option_;
  std::string name_;    ///< As the user wrote it.
  std::string target_;  ///< With links followed, so that they survive; empty for a device or a pipe.
  std::optional<mode_t> permissions_;  ///< Those of the file that is replaced.
};

}  // namespace bmi::cli
