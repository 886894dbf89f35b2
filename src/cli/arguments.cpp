#include "cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <string_view>
#include <utility>

#include "cli/failure.hpp"
#include "cli/file_names.hpp"

namespace bmi::cli {
namespace {

constexpr std::string_view overview = R"(Examples:
  bmi run model.bm data.csv                  Fit a model and print its posterior
  bmi run model.bm data.csv --out draws.csv  Keep the draws too
  bmi eval model.bm data.csv --at mu=1,sd=2  Check a log density
  bmi run --help                             List a command's options

Exit status:
  0  A result, and no check failed
  1  The model or the data is wrong, or a file cannot be read or written
  2  Wrong usage
  3  A result that fails its diagnostics
  4  A fault in bmi)";

void add_option(CLI::App& command, const Option& option) {
  if (option.value.empty()) {
    command.add_flag_callback(
               option.name, [&option] { option.store({}); }, option.help)
        ->group(option.heading);
    return;
  }
  const auto accept = [&option](const CLI::results_t& given) {
    for (const std::string& word : given) {
      if (word.starts_with("--")) refuse(option.name + " needs a value before " + word);
    }
    option.store(given);
    return true;
  };
  CLI::Option* added = command.add_option(option.name, CLI::callback_t(accept), option.help);
  added->take_all()->type_name(option.value)->group(option.heading);
  if (option.value.ends_with(",...")) added->delimiter(',');
}

/// Describes the files too, which CLI11 sees only as arguments that are left over.
class Help : public CLI::Formatter {
 public:
  explicit Help(std::string_view files) : files_(files) { column_width(26); }

  std::string make_usage(const CLI::App* app, std::string name) const override {
    return "\nUsage: " + name + (app->get_parent() ? " " : " COMMAND ") + files_ + " [OPTIONS]\n";
  }
  std::string make_positionals(const CLI::App*) const override {
    return "\nMODEL is a .bm or .model file. DATA is CSV, TSV or JSON. Either may be - for standard "
           "input.\n\n";
  }
  std::string make_footer(const CLI::App* app) const override { return app->get_footer() + "\n"; }
  std::string make_group(std::string heading, bool positional,
                         std::vector<const CLI::Option*> options) const override {
    // CLI11 would leave two blank lines between groups.
    return Formatter::make_group(std::move(heading), positional, std::move(options)).substr(1);
  }

 private:
  std::string files_;
};

bool is_option(std::string_view word) { return word.starts_with('-') && word != "-"; }

/// The command that was chosen, which must be the first argument.
const CLI::App& chosen_command(const CLI::App& app, std::span<const Listing> listings) {
  const std::vector<std::string> strays = app.remaining();
  const std::vector<CLI::App*> commands = app.get_subcommands();
  if (!commands.empty()) {
    if (!strays.empty()) refuse("the command must come before " + strays.front(), "see bmi --help");
    return *commands.front();
  }
  std::string hint = "the commands are ";
  for (const Listing& listing : listings.first(listings.size() - 1)) hint += std::string(listing.name) + ", ";
  hint.replace(hint.size() - 2, 2, " and " + std::string(listings.back().name) + "; see bmi --help");
  if (strays.empty() || is_option(strays.front())) refuse("no command was given", hint);
  if (is_model(strays.front())) refuse("no command was given", "to fit it, write: bmi run " + strays.front());
  refuse("there is no command called '" + strays.front() + "'", hint);
}

/// The arguments that no option took.
std::vector<std::string> files_of(const CLI::App& command) {
  std::vector<std::string> files = command.remaining();
  if (const auto unknown = std::ranges::find_if(files, is_option); unknown != files.end()) {
    const std::string name = "bmi " + command.get_name();
    refuse(name + " has no option " + *unknown, "see " + name + " --help");
  }
  return files;
}

}  // namespace

std::variant<Invocation, Reply> parse_arguments(std::span<const Listing> listings, std::string_view version,
                                                int count, const char* const* arguments) {
  CLI::App app("bmi fits Bayesian models: exactly where it can, and by sampling where it cannot.", "bmi");
  app.formatter(std::make_shared<Help>(Listing{}.files));
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "bmi " + std::string(version), "Print the version");
  app.allow_extras()->require_subcommand(0, 1)->group("Commands")->footer(std::string(overview));

  Invocation invocation;
  std::vector<Option> options;
  for (const Listing& listing : listings) {
    CLI::App* command = app.add_subcommand(std::string(listing.name), std::string(listing.summary));
    command->footer(std::string(listing.examples))->formatter(std::make_shared<Help>(listing.files));
    // Declaring every command's options would take a good part of a small fit's time.
    if (count < 2 || listing.name != arguments[1]) continue;
    invocation.command = listing.make();
    invocation.command->declare(options);
    for (const Option& option : options) add_option(*command, option);
  }

  // Whatever follows "--" is a file.
  const auto end = arguments + count;
  const auto separator = std::find(arguments, end, std::string_view("--"));
  try {
    app.parse(static_cast<int>(separator - arguments), arguments);
  } catch (const CLI::CallForHelp&) {
    return Reply{app.help()};
  } catch (const CLI::CallForVersion& call) {
    return Reply{std::string(call.what()) + "\n"};
  } catch (const CLI::ArgumentMismatch&) {
    // Only the last argument can lack a value, since an option takes whatever follows it.
    refuse(std::string(separator[-1]) + " needs a value");
  } catch (const CLI::ParseError& fault) {
    refuse(fault.what(), "see bmi --help");
  }
  invocation.files = files_of(chosen_command(app, listings));
  if (separator != end) invocation.files.insert(invocation.files.end(), separator + 1, end);
  return invocation;
}

}  // namespace bmi::cli
