#include "data/binder.hpp"

#include <algorithm>
#include <set>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "data/headers.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

using Given = std::map<std::string, ColumnPtr, std::less<>>;

/// One header or pattern of a request.
struct Want {
  const Request* request;
  std::string_view header;

  bool is_optional() const { return request->kind == Request::Kind::optional; }
  bool is_pattern() const { return request->kind == Request::Kind::columns && data::is_pattern(header); }

  Matches in(const Headers& headers) const {
    Matches matches = is_pattern() ? headers.like(header) : headers.named(header);
    return is_optional() && !matches.is_exact ? Matches() : matches;
  }
};

std::vector<Want> wants_of(const Request& request) {
  if (request.headers.empty()) return {{&request, request.name}};
  std::vector<Want> wants;
  for (const std::string& header : request.headers) wants.push_back({&request, header});
  return wants;
}

const std::string& name_of(const Headers& headers) { return headers.file().source->name; }

std::string list_headers(const File& file) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> shown;
  for (const Entry& entry : file.entries) {
    if (shown.size() > most_shown) break;
    if (!entry.header.empty()) shown.push_back(shown.size() < most_shown ? in_quotes(entry.header) : "...");
  }
  return shown.empty() ? "no names" : join(shown);
}

class Binder {
 public:
  Binder(std::span<const std::shared_ptr<const File>> files, const Given& given,
         std::span<const std::vector<Request>> statements)
      : given_(given) {
    for (const auto& file : files) files_.emplace_back(*file);
    for (const auto& statement : statements) {
      for (const Request& request : statement) names_.insert(request.name);
    }
    for (const auto& statement : statements) homes_.push_back(find_home(statement));
    for (std::size_t s = 0; s < statements.size(); ++s) {
      for (const Request& request : statements[s]) claim(request, homes_[s]);
    }
  }

  std::vector<ColumnPtr> bind(const Request& request, std::size_t statement) const {
    if (const auto given = given_.find(request.name); given != given_.end()) return {given->second};
    std::vector<ColumnPtr> columns;
    std::set<const Column*> included;
    for (const Want& want : wants_of(request)) {
      if (const ColumnPtr given = given_for(want.header); given && !want.is_pattern()) {
        columns.push_back(given);
      } else if (const Headers* file = choose_file(want, homes_[statement]); !file) {
        if (!want.is_optional()) fail_absent(want);
      } else if (!want.is_pattern()) {
        columns.push_back(usable_column(choose_entry(want, *file)));
      } else {
        for (const ColumnPtr& column : expand(want, *file)) {
          if (!included.contains(column.get())) columns.push_back(column);
        }
      }
      for (std::size_t i = included.size(); i < columns.size(); ++i) included.insert(columns[i].get());
    }
    return columns;
  }

 private:
  /// A value given under a header replaces that column, unless the model has a name of its own spelt so.
  ColumnPtr given_for(std::string_view header) const {
    const auto given = given_.find(header);
    return given == given_.end() || names_.contains(header) ? nullptr : given->second;
  }

  /// The files that answer every want: exactly if any do, else ignoring case.
  std::vector<const Headers*> files_with(std::span<const Want> wants) const {
    std::vector<const Headers*> exact;
    std::vector<const Headers*> similar;
    for (const Headers& file : files_) {
      bool has_all = true;
      bool is_exact = true;
      for (const Want& want : wants) {
        const Matches matches = want.in(file);
        has_all = has_all && !matches.entries.empty();
        is_exact = is_exact && matches.is_exact;
      }
      if (has_all) (is_exact ? exact : similar).push_back(&file);
    }
    return exact.empty() ? similar : exact;
  }

  /// The one file that has all that a statement needs, if there is one.
  const Headers* find_home(const std::vector<Request>& statement) const {
    std::vector<Want> needs;
    for (const Request& request : statement) {
      if (given_.contains(request.name)) continue;
      for (const Want& want : wants_of(request)) {
        if (!want.is_optional() && !given_for(want.header)) needs.push_back(want);
      }
    }
    const std::vector<const Headers*> files = files_with(needs);
    return files.size() == 1 ? files.front() : nullptr;
  }

  std::vector<const Headers*> candidate_files(const Want& want, const Headers* home) const {
    if (home && !want.in(*home).entries.empty()) return {home};
    return files_with({&want, 1});
  }

  const Headers* choose_file(const Want& want, const Headers* home) const {
    const std::vector<const Headers*> files = candidate_files(want, home);
    if (files.size() > 1) {
      fail(want.request->where,
           format("{} is in both {} and {}", in_quotes(want.header), name_of(*files[0]), name_of(*files[1])),
           "rename one, or name it in the same 'data' statement as a column that only one of the files has");
    }
    return files.empty() ? nullptr : files.front();
  }

  /// Records the entries that a request takes, which others may then not take by a looser match.
  void claim(const Request& request, const Headers* home) {
    for (const Want& want : wants_of(request)) {
      for (const Headers* file : candidate_files(want, home)) {
        for (const Entry* entry : want.in(*file).entries) {
          if (request.is_outcome) observers_.emplace(entry, &request);
          if (!want.is_pattern()) spellings_[entry].insert(trimmed(want.header));
        }
      }
    }
  }

  static const Entry& sole_match(const Want& want, std::string_view header, const Headers& file) {
    const std::vector<const Entry*> entries = file.named(header).entries;
    if (entries.size() == 1) return *entries[0];
    fail(want.request->where,
         format("{} matches more than one column of {}", in_quotes(header), name_of(file)),
         entries[0]->header == entries[1]->header ? "give each column a header of its own"
                                                  : "write the header exactly, in its own letter case",
         {{entries[0]->where.locate(), "this is one"}, {entries[1]->where.locate(), "this is another"}});
  }

  const Entry& choose_entry(const Want& want, const Headers& file) const {
    const Entry& entry = sole_match(want, want.header, file);
    if (entry.header == trimmed(want.header)) return entry;
    for (const std::string_view other : spellings_.at(&entry)) {
      if (other == trimmed(want.header)) continue;
      fail(want.request->where,
           format("{} has no column {}, and its column {} is taken by {}", name_of(file),
                  in_quotes(want.header), in_quotes(entry.header), in_quotes(other)),
           format("to use the column twice, write '{} = column(\"...\")' with its exact header",
                  want.request->name));
    }
    return entry;
  }

  std::vector<ColumnPtr> expand(const Want& pattern, const Headers& file) const {
    std::vector<ColumnPtr> columns;
    for (const Entry* entry : pattern.in(file).entries) {
      const auto [first, last] = observers_.equal_range(entry);
      if (std::any_of(first, last, [&](auto observer) { return observer.second != pattern.request; }))
        continue;
      const ColumnPtr given = given_for(entry->header);
      columns.push_back(given ? given : usable_column(sole_match(pattern, entry->header, file)));
    }
    if (columns.empty()) {
      fail(pattern.request->where, format("the pattern {} matches only outcomes", in_quotes(pattern.header)),
           "to include an outcome's column, write its header in full");
    }
    return columns;
  }

  [[noreturn]] void fail_absent(const Want& want) const {
    const Request& request = *want.request;
    std::vector<std::string> known;
    for (const auto& [name, column] : given_) known.push_back(name);
    std::vector<std::string> file_names;
    std::vector<Note> notes;
    for (const Headers& headers : files_) {
      const File& file = headers.file();
      for (const Entry& entry : file.entries) known.push_back(entry.header);
      file_names.push_back(name_of(headers));
      notes.push_back(
          {file.entries.empty() ? Location{.file = name_of(headers)} : file.entries[0].where.locate(),
           format("this file has {}", list_headers(file))});
    }
    std::string hint = did_you_mean(want.header, known);
    if (files_.empty()) {
      if (hint.empty())
        hint = format("name a data file after the model, or write 'data {} = ...'", request.name);
      fail(request.where, format("there is no data for {}", in_quotes(want.header)), std::move(hint));
    }
    if (hint.empty()) hint = advise_on_layout(want);
    fail(request.where,
         format("{} {} in {}", want.is_pattern() ? "no header matches" : "there is no column",
                in_quotes(want.header), join(file_names, " or ")),
         std::move(hint), std::move(notes));
  }

  /// The name may be part of a longer header, or on a line below one that was taken for the header.
  std::string advise_on_layout(const Want& want) const {
    const std::string wanted = lower_case(want.header);
    for (const Headers& headers : files_) {
      const std::vector<Entry>& entries = headers.file().entries;
      if (entries.size() != 1) continue;
      const std::string header = lower_case(entries[0].header);
      if (header.find(wanted) != std::string::npos && header.find_first_of(" |") != std::string::npos) {
        return "the file was read as one column; separate columns with commas, tabs or semicolons";
      }
    }
    return format(
        "any header can be named with '{} = column(\"...\")'; if a title was taken for the header, "
        "start its line with '# '",
        want.request->name);
  }

  const Given& given_;
  std::vector<Headers> files_;
  std::set<std::string_view> names_;
  std::vector<const Headers*> homes_;  ///< For each statement.
  std::map<const Entry*, std::set<std::string_view>> spellings_;
  std::multimap<const Entry*, const Request*> observers_;
};

}  // namespace

ColumnPtr usable_column(const Entry& entry) {
  if (!entry.column) fail(entry.flaw.where, entry.flaw.message, entry.flaw.hint);
  return entry.column;
}

std::vector<Binding> bind_statements(std::span<const std::shared_ptr<const File>> files, const Given& given,
                                     std::span<const std::vector<Request>> statements) {
  const Binder binder(files, given, statements);
  std::vector<Binding> bindings(statements.size());
  for (std::size_t s = 0; s < statements.size(); ++s) {
    for (const Request& request : statements[s]) bindings[s].push_back(binder.bind(request, s));
  }
  return bindings;
}

}  // namespace bmi::data
