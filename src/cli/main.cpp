#include <unistd.h>

#include <algorithm>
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

/// The library starts a complaint about an option with the name of its field, such as `max_seconds`.
Exit execute(Invocation& asked) try {
  return asked.command->execute(std::move(asked.files));
} catch (const Error& error) {
  if (error.kind() != Error::Kind::usage) throw;
  Diagnostic diagnostic = error.diagnostic();
  const std::size_t length = diagnostic.message.find(' ');
  std::string typed = "--" + diagnostic.message.substr(0, length);
  std::ranges::replace(typed, '_', '-');
  std::vector<Option> options;
  asked.command->declare(options);
  if (std::ranges::count(options, typed, &Option::name) > 0) diagnostic.message.replace(0, length, typed);
  throw Error(error.kind(), std::move(diagnostic));
}

Exit respond(int count, const char* const* arguments) try {
  prepare_to_write();
  const std::array listings{
      run_command(),       predict_command(), compare_command(), simulate_command(),
      calibrate_command(), explain_command(), eval_command(),
  };
  std::variant<Invocation, Reply> parsed = parse_arguments(listings, version(), count, arguments);
  if (auto* asked = std::get_if<Invocation>(&parsed)) return execute(*asked);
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
