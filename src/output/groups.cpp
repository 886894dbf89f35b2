#include "output/groups.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/parallel.hpp"
#include "output/json_writer.hpp"
#include "output/names.hpp"
#include "output/table.hpp"
#include "output/text/layout.hpp"
#include "output/text/unicode.hpp"

namespace bmi {
namespace {

using output::Grid;
using output::Ink;

std::string shown(const std::string& label) {
  return label.empty() ? "NA" : label == "NA" ? "\"NA\"" : label;
}

/// Sentences about groups, each said once with all the groups that it is true of.
class Remarks {
 public:
  /// A sentence that is true of as many groups as `everyone` names none.
  Remarks(const GroupLabels& groups, std::size_t everyone) : groups_(groups), everyone_(everyone) {}

  void add(std::size_t group, const std::string& sentence) {
    const auto [place, is_new] = places_.try_emplace(sentence, remarks_.size());
    if (is_new) remarks_.push_back({sentence});
    remarks_[place->second].groups.push_back(name_of(groups_, group));
  }

  void add(std::size_t group, output::Sentences sentences) {
    for (const std::string& sentence : sentences) add(group, sentence);
  }

  std::string text(std::string_view label, Ink ink, const TableOptions& options) const {
    const std::size_t count =
        options.all ? remarks_.size() : std::min(remarks_.size(), output::longest_array);
    std::string text;
    for (const auto& [sentence, groups] : std::span(remarks_).first(count))
      text += output::paragraph(subject(groups, options) + sentence, label, ink, options.colour);
    if (count < remarks_.size()) text += format("  … {} more; --all shows them\n", remarks_.size() - count);
    return text;
  }

 private:
  struct Remark {
    std::string sentence;
    std::vector<std::string> groups;
  };

  std::string subject(std::span<const std::string> names, const TableOptions& options) const {
    constexpr std::size_t most_named = 5;
    if (names.size() == everyone_) return {};
    if (options.all || names.size() <= most_named) return format("[{}] ", join(names, "; "));
    return format("[{} and {} more] ", join(names.first(most_named), "; "), names.size() - most_named);
  }

  const GroupLabels& groups_;
  std::size_t everyone_;
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<Remark> remarks_;
};

/// The grids of all the fits, one under another, between columns that say which group each row is of.
class Stack {
 public:
  explicit Stack(const GroupLabels& groups) : groups_(groups) {}

  void add(std::size_t group, const Fit& fit, const TableOptions& options) {
    std::vector<std::string> once{output::log_likelihood_figure(fit), output::log_evidence_figure(fit)};
    const std::vector<Grid> own = output::grids_of(fit, options);
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (k == grids_.size()) grids_.emplace_back(columns_around(own[k].columns()));
      ensure(grids_[k].columns().size() == columns_around(own[k].columns()).size(),
             "the groups are all point estimates, or none is");
      for (const Grid::Row& row : own[k].rows()) {
        if (row.cells.empty()) {
          grids_[k].add_remark(row.remark);
          continue;
        }
        std::vector<std::string> cells;
        std::ranges::transform(groups_.labels[group], std::back_inserter(cells), shown);
        cells.insert(cells.end(), row.cells.begin(), row.cells.end());
        for (std::string& figure : once) cells.push_back(std::exchange(figure, {}));
        cells.emplace_back(fit.trusted ? "" : "untrusted");
        grids_[k].add_row(std::move(cells));
      }
    }
  }

  const std::vector<Grid>& grids() const { return grids_; }

 private:
  std::vector<Grid::Column> columns_around(const std::vector<Grid::Column>& own) const {
    std::vector<Grid::Column> columns;
    for (const std::string& name : groups_.columns)
      columns.push_back({output::printable(name), Grid::Align::left});
    columns.insert(columns.end(), own.begin(), own.end());
    columns.insert(columns.end(),
                   {{"log likelihood"}, {"log evidence"}, {"", Grid::Align::left, Ink::alarm}});
    return columns;
  }

  const GroupLabels& groups_;
  std::vector<Grid> grids_;
};

std::string alarm(std::size_t count, std::string_view headline, const Remarks& reasons,
                  const TableOptions& options) {
  if (count == 0) return {};
  return inked(format("{} {} GROUP{}.", headline, count, count == 1 ? "" : "S"), Ink::alarm, options.colour) +
         "\n" + reasons.text("  - ", Ink::alarm, options);
}

using namespace output::json;

std::string label_json(const std::string& label) { return label.empty() ? "null" : quote(label); }

Object& add_place(Object& object, const Location& where) {
  const auto known = [](std::size_t number) { return number == 0 ? "null" : std::to_string(number); };
  return object.add("file", label_json(where.file))
      .add("line", known(where.line))
      .add("column", known(where.column));
}

std::string note_json(const Note& note) {
  Object object;
  return add_place(object.add("message", quote(note.message)), note.where).close();
}

std::string error_json(const Error& error) {
  const Diagnostic& diagnostic = error.diagnostic();
  const Error::Kind kind = error.kind();
  Object object;
  object
      .add("kind", quote(kind == Error::Kind::input   ? "input"
                         : kind == Error::Kind::usage ? "usage"
                                                      : "internal"))
      .add("message", quote(diagnostic.message))
      .add("hint", label_json(diagnostic.hint));
  return add_place(object, diagnostic.where)
      .add("notes", array(diagnostic.notes, inline_array, note_json))
      .close();
}

/// A whole result, as an item of a long array.
std::string indented(std::string_view json) {
  std::string text;
  text.reserve(json.size() + json.size() / 4);
  for (std::size_t end = json.find('\n'); end < json.size() - 1; end = json.find('\n')) {
    text.append(json.substr(0, end + 1)).append(4, ' ');
    json.remove_prefix(end + 1);
  }
  text.append(json.substr(0, json.size() - 1));
  return text;
}

}  // namespace

std::string name_of(const GroupLabels& groups, std::size_t group) {
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < groups.columns.size(); ++k)
    parts.push_back(format("{} = {}", groups.columns[k], shown(groups.labels.at(group).at(k))));
  return join(parts);
}

std::string to_table(const GroupLabels& groups, std::span<const FitOrError> results,
                     const TableOptions& options) {
  output::require_one_each(groups, results.size());
  Stack stack(groups);
  const auto fitted = static_cast<std::size_t>(std::ranges::count_if(
      results, [](const FitOrError& result) { return std::holds_alternative<Fit>(result); }));
  Remarks errors(groups, results.size());
  Remarks doubts(groups, results.size());
  Remarks methods(groups, fitted);
  Remarks warnings(groups, fitted);
  Remarks notes(groups, fitted);
  std::size_t untrusted = 0;
  for (std::size_t group = 0; group < results.size(); ++group) {
    if (const auto* error = std::get_if<Error>(&results[group])) {
      errors.add(group, error->what());
      continue;
    }
    const Fit& fit = std::get<Fit>(results[group]);
    untrusted += fit.trusted ? 0 : 1;
    stack.add(group, fit, options);
    methods.add(group, std::string(output::title_of(fit.method)));
    (fit.trusted ? warnings : doubts).add(group, fit.warnings);
    if (fit.prior_only) warnings.add(group, "This is the prior: the model observes no data.");
    notes.add(group, fit.notes);
  }

  std::vector<std::string> parts{alarm(results.size() - fitted, "THERE IS NO RESULT FOR", errors, options),
                                 alarm(untrusted, "DO NOT TRUST THE RESULT FOR", doubts, options),
                                 output::paragraph(format("{}, by {}", results.size(), join(groups.columns)),
                                                   "Groups: ", Ink::heading, options.colour) +
                                     methods.text("Method: ", Ink::heading, options)};
  for (const Grid& grid : stack.grids()) parts.push_back(grid.text(options.colour));
  parts.push_back(warnings.text("Warning: ", Ink::caution, options));
  parts.push_back(notes.text("Note: ", Ink::heading, options));
  return output::sections(std::move(parts));
}

std::string to_json(const GroupLabels& groups, std::span<const FitOrError> results, int threads) {
  output::require_one_each(groups, results.size());
  std::vector<std::string> items(results.size());
  parallel_for(items.size(), threads, [&](std::size_t group) {
    const Fit* fit = std::get_if<Fit>(&results[group]);
    items[group] = Object()
                       .add("labels", array(groups.labels[group], inline_array, label_json))
                       .add("error", fit ? "null" : error_json(std::get<Error>(results[group])))
                       .add("fit", fit ? indented(to_json(*fit)) : "null")
                       .close();
  });
  const bool trusted = std::ranges::all_of(results, [](const FitOrError& own) {
    return std::holds_alternative<Fit>(own) && std::get<Fit>(own).trusted;
  });
  return result()
      .add("by", array(groups.columns, inline_array, quote))
      .add("trusted", boolean(trusted))
      .add("groups", items, long_array)
      .close();
}

void output::require_one_each(const GroupLabels& groups, std::size_t results) {
  const auto is_whole = [&](const auto& labels) { return labels.size() == groups.columns.size(); };
  if (groups.labels.size() != results || !std::ranges::all_of(groups.labels, is_whole))
    fail_usage("each result needs one label for each of the columns");
}

}  // namespace bmi
