#include "cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

#include "cli/failure.hpp"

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

constexpr std::string_view run_examples = R"(Examples:
  bmi run schools.bm schools.csv
  bmi run lottery.bm --set prizes=4 --interval 0.9 --hdi
  bmi run radon.bm homes.csv counties.csv --out draws.csv --keep a,sigma
  gunzip -c big.csv.gz | bmi run model.bm - --json)";

constexpr std::string_view eval_examples = R"(Examples:
  bmi eval model.bm data.csv --at mu=1,sigma=2
  bmi eval model.bm data.csv --at 'b=[0.5,-1],sigma=2'
  bmi eval model.bm data.csv --at point.json --json)";

template <typename Number>
Number number(const std::string& option, const std::string& text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, value);
  if (fault == std::errc::result_out_of_range) refuse(option + " is out of range: " + text);
  if (fault != std::errc{} || stop != end) {
    const std::string kind = std::is_floating_point_v<Number> ? "a number"
                             : std::is_signed_v<Number>       ? "a whole number"
                                                              : "a whole number from 0 up";
    refuse(option + " takes " + kind + ", not '" + text + "'");
  }
  return value;
}

Method method_named(const std::string& name) {
  if (name == "auto") return Method::automatic;
  if (name == "exact") return Method::exact;
  if (name == "nuts") return Method::nuts;
  if (name == "mh") return Method::mh;
  if (name == "laplace") return Method::laplace;
  if (name == "map") return Method::map;
  if (name == "mle") return Method::mle;
  refuse("there is no method called '" + name + "'",
         "--method takes auto, exact, nuts, mh, laplace, map or mle");
}

/// Declares options under one heading of a command's help.
class Group {
 public:
  Group(CLI::App& command, std::string heading) : command_(command), heading_(std::move(heading)) {}

  void flag(const std::string& name, bool& target, const std::string& help) {
    command_.add_flag_callback(name, [&target] { target = true; }, help)->group(heading_);
  }

  /// An option with one value. If it is repeated, the last wins.
  void text(const std::string& name, const std::string& value, const std::string& help,
            const std::function<void(const std::string&)>& store) {
    add(name, value, help, [store](const CLI::results_t& given) { store(given.back()); });
  }

  /// CLI11's own conversion would read 010 as octal, and -1 as a huge seed.
  template <typename Number, typename Target>
  void numeric(const std::string& name, const std::string& value, Target& target, const std::string& help) {
    text(name, value, help,
         [name, &target](const std::string& given) { target = number<Number>(name, given); });
  }

  /// An option that may be repeated.
  CLI::Option* list(const std::string& name, const std::string& value, std::vector<std::string>& target,
                    const std::string& help) {
    return add(name, value, help, [&target](const CLI::results_t& given) { target = given; });
  }

 private:
  CLI::Option* add(const std::string& name, const std::string& value, const std::string& help,
                   const std::function<void(const CLI::results_t&)>& store) {
    const auto accept = [name, store](const CLI::results_t& given) {
      for (const std::string& word : given) {
        if (word.starts_with("--")) refuse(name + " needs a value before " + word);
      }
      store(given);
      return true;
    };
    return command_.add_option(name, CLI::callback_t(accept), help)
        ->take_all()
        ->type_name(value)
        ->group(heading_);
  }

  CLI::App& command_;
  std::string heading_;
};

void add_data_options(CLI::App& command, Request& request) {
  Group data(command, "Data");
  data.list("--set", "NAME=VALUE", request.set, "Give or replace a data value; may be repeated");
  data.text("--encoding", "NAME", "The encoding of the data files [UTF-8]",
            [&](const std::string& name) { request.reading.encoding = name; });
  data.list("--missing", "WORD,...", request.reading.missing, "Words that mean a missing value [NA,NaN,N/A]")
      ->delimiter(',');
}

Group add_result_options(CLI::App& command, Request& request) {
  Group results(command, "Results");
  results.flag("--all", request.table.all, "Show every element of long arrays");
  results.flag("--json", request.json, "Print JSON in place of the table");
  return results;
}

/// Every command takes these, so that a script can pass them to any.
void add_general_options(CLI::App& command, Options& options) {
  Group general(command, "General");
  general.numeric<std::uint64_t>("--seed", "N", options.seed, "The seed of any random numbers [1]");
  general.numeric<int>("--threads", "N", options.threads, "Threads; results do not depend on it [all cores]");
}

void add_run_options(CLI::App& command, Request& request) {
  Options& options = request.options;
  add_data_options(command, request);

  Group results = add_result_options(command, request);
  results.numeric<double>("--interval", "P", options.interval, "The probability inside each interval [0.95]");
  results.flag("--hdi", options.hdi, "Give the shortest intervals, not equal tails");
  results.flag("--evidence", options.evidence, "Give the log evidence, or say why there is none");
  results.text("--out", "FILE", "Write the draws as CSV",
               [&](const std::string& path) { request.out = path; });
  results.list("--keep", "NAME,...", options.keep, "Store and show these variables only [all]")
      ->delimiter(',');

  Group fitting(command, "Fitting");
  fitting.text("--method", "NAME", "auto, exact, nuts, mh, laplace, map or mle [auto]",
               [&](const std::string& name) { options.method = method_named(name); });
  fitting.numeric<int>("--chains", "N", options.chains, "The number of chains [4]");
  fitting.numeric<int>("--draws", "N", options.draws, "Draws per chain [1000, then until the checks pass]");
  fitting.numeric<int>("--warmup", "N", options.warmup, "Warm-up steps per chain [as many as needed]");
  fitting.numeric<double>("--max-seconds", "S", options.max_seconds, "When to stop drawing more [300]");

  add_general_options(command, options);

  Group tuning(command, "Tuning (rarely needed)");
  tuning.text("--init", "FILE", "Starting values, as JSON",
              [&](const std::string& path) { request.init = path; });
  tuning.numeric<double>("--target-accept", "P", options.nuts.target_accept, "NUTS's acceptance rate [0.8]");
  tuning.numeric<int>("--max-depth", "N", options.nuts.max_depth, "NUTS's greatest tree depth [10]");
  tuning.list("--no-rewrite", "NAME,...", options.no_rewrite, "Switch off rewrites of the model, or all")
      ->delimiter(',');
}

void add_eval_options(CLI::App& command, Request& request) {
  Group(command, "Point")
      .list("--at", "VALUES", request.at, "Each parameter, as NAME=VALUE,... or a JSON file");
  add_data_options(command, request);
  add_result_options(command, request);
  add_general_options(command, request.options);
}

/// Describes the files too, which CLI11 sees only as arguments that are left over.
class Help : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* app, std::string name) const override {
    return "\nUsage: " + name + (app->get_parent() ? "" : " COMMAND") + " MODEL [DATA...] [OPTIONS]\n";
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
};

bool ends_in(std::string_view path, std::initializer_list<std::string_view> extensions) {
  const std::string lower = CLI::detail::to_lower(std::string(path));
  return std::ranges::any_of(extensions, [&](std::string_view end) { return lower.ends_with(end); });
}

bool is_option(std::string_view word) { return word.starts_with('-') && word != "-"; }

bool is_model(std::string_view path) { return ends_in(path, {".bm", ".model"}); }

/// The model is the file named like one, wherever it stands; failing that, the first.
void sort_files(std::vector<std::string> files, const std::string& command, Request& request) {
  const std::string usage = "write: bmi " + command + " MODEL.bm [DATA...]";
  if (files.empty()) refuse("no model was given", usage);
  auto model = std::ranges::find_if(files, is_model);
  if (model == files.end()) model = files.begin();
  if (ends_in(*model, {".csv", ".tsv", ".json"})) {
    refuse(*model + " is a data file, but the model comes first", usage);
  }
  request.model = *model;
  files.erase(model);
  if (const auto second = std::ranges::find_if(files, is_model); second != files.end()) {
    refuse("bmi " + command + " takes one model, but was given " + request.model + " and " + *second);
  }
  request.data = std::move(files);
}

/// The command that was chosen, which must be the first argument.
const CLI::App& chosen_command(const CLI::App& app) {
  const std::vector<std::string> strays = app.remaining();
  const std::vector<CLI::App*> commands = app.get_subcommands();
  if (!commands.empty()) {
    if (!strays.empty()) refuse("the command must come before " + strays.front(), "see bmi --help");
    return *commands.front();
  }
  const std::string hint = "the commands are run and eval; see bmi --help";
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

std::variant<Request, Reply> parse_arguments(int count, const char* const* arguments) {
  CLI::App app("bmi fits Bayesian models: exactly where it can, and by sampling where it cannot.", "bmi");
  app.formatter(std::make_shared<Help>());
  app.get_formatter()->column_width(26);
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "bmi " + std::string(version()), "Print the version");
  app.allow_extras()->require_subcommand(0, 1)->group("Commands")->footer(std::string(overview));

  Request request;
  const auto add_command = [&](const std::string& name, const std::string& help, std::string_view examples) {
    return app.add_subcommand(name, help)->footer(std::string(examples));
  };
  add_run_options(*add_command("run", "Fit a model and print its posterior", run_examples), request);
  CLI::App* eval = add_command("eval", "Print the log density and its gradient at a point", eval_examples);
  add_eval_options(*eval, request);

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
  const CLI::App& command = chosen_command(app);
  request.command = eval->parsed() ? Command::eval : Command::run;
  std::vector<std::string> files = files_of(command);
  if (separator != end) files.insert(files.end(), separator + 1, end);
  sort_files(std::move(files), command.get_name(), request);
  return request;
}

}  // namespace bmi::cli
