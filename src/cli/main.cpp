#include <unistd.h>

#include <array>
#include <exception>
#include <new>
#include <variant>

#include "bmi/error.hpp"
#include "bmi/output.hpp"
#include "cli/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/interrupt.hpp"
#include "cli/outputs.hpp"
#include "cli/terminal.hpp"

namespace bmi::cli {
namespace {

Exit exit_for(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::input: return Exit::bad_input;
    case Error::Kind::usage: return Exit::bad_usage;
    case Error::Kind::internal: break;
  }
  return Exit::internal_fault;
}

Exit report(const Diagnostic& diagnostic, Exit exit) {
  tell(to_text(diagnostic, takes_colour(STDERR_FILENO)));
  return exit;
}

Exit respond(int count, const char* const* arguments) try {
  prepare_to_write();
  const std::array listings{
      run_command(),
      predict_command(),
      eval_command(),
  };
  std::variant<Invocation, Reply> parsed = parse_arguments(listings, version(), count, arguments);
  if (auto* asked = std::get_if<Invocation>(&parsed)) return asked->command->execute(std::move(asked->files));
  print(std::get<Reply>(parsed).text);
  return Exit::success;
} catch (const Error& error) {
  return report(error.diagnostic(), exit_for(error.kind()));
} catch (const std::bad_alloc&) {
  return report({.message = "out of memory",
                 .hint = "use less data, ask for fewer --draws, or store fewer variables with --keep"},
                Exit::bad_input);
} catch (const std::exception& fault) {
  return report({.message = std::string("internal error: ") + fault.what(),
                 .hint = "this is a fault in bmi; please report it with the model"},
                Exit::internal_fault);
}

}  // namespace
}  // namespace bmi::cli

int main(int count, char** arguments) {
  const bmi::cli::Exit exit = bmi::cli::respond(count, arguments);
  bmi::cli::erase_progress();
  bmi::cli::end_if_interrupted();
  return static_cast<int>(exit);
}
