#pragma once

#include <memory>
#include <string>

namespace bmi {

namespace syntax {
struct Program;
}

/// A parsed model. It is immutable and cheap to copy, and can be fitted to any number of data sets at once.
class Model {
 public:
  /// Parses UTF-8 `text`, which messages call `name`. Throws `Error` on a syntax error; faults that need the
  /// data to be seen are reported by `infer`.
  static Model compile(std::string text, std::string name = "model");

  /// For the library's own use.
  const syntax::Program& program() const { return *program_; }

 private:
  std::shared_ptr<const syntax::Program> program_;
};

}  // namespace bmi
