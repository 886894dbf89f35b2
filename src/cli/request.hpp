#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/options.hpp"
#include "bmi/output.hpp"
#include "cli/command.hpp"
#include "cli/inputs.hpp"
#include "cli/outputs.hpp"

namespace bmi::cli {

/// The options that several commands take, and the files that they name.
class Request {
 public:
  /// Where there is a terminal, the options show progress there and the table has colour.
  Request();

  // Each declares a group of options, to which a command may add its own.
  Group declare_data(std::vector<Option>& list);
  Group declare_results(std::vector<Option>& list);
  Group declare_fitting(std::vector<Option>& list);
  Group declare_tuning(std::vector<Option>& list);

  /// Every command takes these, so that a script can pass them to any.
  void declare_general(std::vector<Option>& list);

  void declare_intervals(Group& results);
  void declare_report(Group& results);
  void declare_stored_fit(Group fitting);
  void declare_evidence_method(Group tuning);

  /// Reads `files` and then `--set`, and `--init` into the options. From then on, Ctrl-C requests
  /// `options.stop`.
  Data read_data(const std::vector<std::string>& files);

  /// The draws of `--fit`, if it was given.
  std::optional<StoredDraws> read_stored_fit();

  /// Throws if `--fit` or `--html`, which are of one fit, was given with `option`.
  void refuse_single_fit_options(const std::string& option) const;

  /// Values of parameters, each given as `name=value,…` or as a JSON file.
  Data read_point(const std::vector<std::string>& sources);

  /// The file that `option` names, if it was given. Call it once every input has been read, and before the
  /// work.
  std::optional<OutputFile> output(const std::string& option, const std::optional<std::string>& path);

  std::optional<OutputFile> report_file() { return output("--html", html_); }

  template <typename Result>
  void print_result(const Result& result) const {
    print(json ? to_json(result) : to_table(result, table));
  }

  /// The exit status of a result. Under `--json`, which no person reads, it warns of one that is not trusted.
  Exit conclude(bool trusted) const;

  Inputs inputs;
  Options options;
  ReadOptions reading;
  TableOptions table;
  bool json = false;

 private:
  std::vector<std::string> set_;
  std::optional<std::string> init_;
  std::optional<std::string> html_;
  std::optional<std::string> stored_fit_;
  std::vector<OutputFile> outputs_;
};

}  // namespace bmi::cli
