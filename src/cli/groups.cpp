#include "cli/groups.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "bmi/many.hpp"
#include "cli/interrupt.hpp"
#include "cli/spool.hpp"
#include "cli/terminal.hpp"

namespace bmi::cli {
namespace {

/// A fault that every group has, in the same cells if in any, is the model's or an option's.
void throw_if_common(std::span<const FitOrError> results) {
  const auto* first = std::get_if<Error>(&results.front());
  if (!first) return;
  const std::string text = to_text(first->diagnostic());
  const auto is_same = [&](const FitOrError& result) {
    const auto* error = std::get_if<Error>(&result);
    return error && to_text(error->diagnostic()) == text;
  };
  if (std::ranges::all_of(results, is_same)) throw Error(*first);
}

/// Carries an `Error` that ends the whole run past `infer_groups`, which would take it for one group's.
struct Fatal {
  Error error;
};

/// The fits, without their draws. Those go to the spool, if there is one.
std::vector<FitOrError> fit_groups(const Model& model, const GroupedData& groups, const Options& options,
                                   std::optional<Spool>& spool) try {
  return infer_groups(model, groups, options, [&](std::size_t group, Fit& fit) {
    if (spool) {
      sign_draws(fit, fingerprint(model, groups.data_sets[group]));
      try {
        spool->put(group, {fit.draws.chains, fit.draws.per_chain, std::move(fit.draws.columns)});
      } catch (const Error& error) {
        throw Fatal{error};
      }
    }
    fit.draws.columns.clear();
  });
} catch (const Fatal& fatal) {
  throw Error(fatal.error);
}

/// Tells the first few distinct errors in full, and gives the status for the gravest.
Exit tell_errors(const GroupLabels& groups, std::span<const FitOrError> results, bool tells_all) {
  constexpr std::size_t most_told = 5;
  Exit exit = Exit::success;
  std::set<std::string_view> told;
  std::size_t untold = 0;
  for (std::size_t group = 0; group < results.size(); ++group) {
    const auto* error = std::get_if<Error>(&results[group]);
    if (!error) continue;
    exit = std::max(exit, error->kind() == Error::Kind::internal ? Exit::internal_fault : Exit::bad_input);
    if (!tells_all && (told.size() == most_told || !told.insert(error->what()).second)) {
      ++untold;
      continue;
    }
    Diagnostic diagnostic = error->diagnostic();
    diagnostic.notes.push_back({.message = "so there is no result for " + name_of(groups, group)});
    tell(to_text(diagnostic, takes_colour(STDERR_FILENO)));
  }
  if (untold > 0) tell(note_text({.message = std::to_string(untold) + " more failed; --all shows why"}));
  return exit;
}

}  // namespace

Exit run_groups(const Model& model, const Data& data, const std::vector<std::string>& columns,
                const std::optional<OutputFile>& out, const Request& request) {
  const GroupedData groups = interruptibly([&] { return split_by(data, columns); });
  if (groups.data_sets.empty()) throw Error(Error::Kind::input, {.message = "there are no rows to group"});
  std::optional<Spool> spool;
  if (out) spool.emplace(*out, groups.data_sets.size());
  const std::vector<FitOrError> results = fit_groups(model, groups, request.options, spool);
  throw_if_common(results);

  // A run that has no draws at all must not cost the user those of an earlier one.
  const auto is_fit = [](const FitOrError& result) { return std::holds_alternative<Fit>(result); };
  if (out && std::ranges::any_of(results, is_fit)) {
    const auto draws_of = [&](std::size_t group) { return spool->get(group); };
    out->write([&](const Sink& sink) { write_csv(groups, draws_of, sink, request.options.threads); });
  }
  print(request.json ? to_json(groups, results, request.options.threads)
                     : to_table(groups, results, request.table));
  if (const Exit exit = tell_errors(groups, results, request.table.all); exit != Exit::success) return exit;
  return request.conclude(
      std::ranges::all_of(results, [](const FitOrError& result) { return std::get<Fit>(result).trusted; }));
}

}  // namespace bmi::cli
