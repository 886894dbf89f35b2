#include "cli/request.hpp"

#include <unistd.h>

#include <cstdint>

#include "bmi/memory.hpp"
#include "cli/interrupt.hpp"
#include "cli/terminal.hpp"

namespace bmi::cli {

Request::Request() {
  table.colour = takes_colour(STDOUT_FILENO);
  if (is_terminal(STDERR_FILENO)) options.on_progress = show_progress;
}

Group Request::declare_data(std::vector<Option>& list) {
  Group data(list, "Data");
  data.list("--set", "NAME=VALUE", set_, "Give or replace a data value; may be repeated");
  data.text("--encoding", "NAME", "The encoding of the data files [UTF-8]",
            [this](const std::string& name) { reading.encoding = name; });
  data.list("--missing", "WORD,...", reading.missing, "Words that mean a missing value [NA,NaN,N/A]");
  return data;
}

Group Request::declare_results(std::vector<Option>& list) {
  Group results(list, "Results");
  results.flag("--all", table.all, "Show every element of long arrays");
  results.flag("--json", json, "Print JSON in place of the table");
  return results;
}

void Request::declare_intervals(Group& results) {
  results.numeric<double>("--interval", "P", options.interval, "The probability inside each interval [0.95]");
  results.flag("--hdi", options.hdi, "Give the shortest intervals, not equal tails");
}

void Request::declare_report(Group& results) {
  results.file("--html", html_, "Write a report with plots, as one file");
}

Group Request::declare_fitting(std::vector<Option>& list) {
  Group fitting(list, "Fitting");
  fitting.text("--method", "NAME", "auto, exact, quadrature, nuts, mh, laplace, map or mle [auto]",
               [this](const std::string& name) { options.method = method_named(name); });
  fitting.numeric<int>("--chains", "N", options.chains, "The number of chains [4]");
  fitting.numeric<int>("--draws", "N", options.draws, "Draws per chain [1000, then until the checks pass]");
  fitting.numeric<int>("--warmup", "N", options.warmup, "Warm-up steps per chain [as many as needed]");
  fitting.numeric<double>("--max-seconds", "S", options.max_seconds, "When to stop drawing more [300]");
  return fitting;
}

void Request::declare_stored_fit(Group fitting) {
  fitting.file("--fit", stored_fit_, "Use the draws that bmi run --out wrote, and do not fit again");
}

Group Request::declare_tuning(std::vector<Option>& list) {
  Group tuning(list, "Tuning (rarely needed)");
  tuning.file("--init", init_, "Starting values, as JSON");
  tuning.numeric<double>("--target-accept", "P", options.nuts.target_accept, "NUTS's acceptance rate [0.8]");
  tuning.numeric<int>("--max-depth", "N", options.nuts.max_depth, "NUTS's greatest tree depth [10]");
  tuning.list("--no-rewrite", "NAME,...", options.no_rewrite, "Switch off rewrites of the model, or all");
  return tuning;
}

void Request::declare_evidence_method(Group tuning) {
  tuning.text("--evidence-method", "NAME", "auto, bridge or tempering [auto]",
              [this](const std::string& name) { options.evidence_method = evidence_method_named(name); });
}

void Request::declare_general(std::vector<Option>& list) {
  Group general(list, "General");
  general.numeric<std::uint64_t>("--seed", "N", options.seed, "The seed of any random numbers [1]");
  general.numeric<int>("--threads", "N", options.threads, "Threads; results do not depend on it [all cores]");
  general.text("--max-memory", "SIZE", "Refuse work that needs more, such as 500MB or 2GB [no cap]",
               [this](const std::string& size) { options.max_memory = max_memory_named(size); });
}

Data Request::read_data(const std::vector<std::string>& files) {
  Data data;
  reading.threads = options.threads;
  for (const std::string& path : files) inputs.read_into(data, path, reading);
  for (const std::string& assignments : set_) data.assign(assignments);
  if (init_) options.init = read_point({*init_});
  options.stop = catch_interrupt();
  return data;
}

std::optional<OutputFile> Request::output(const std::string& option, const std::optional<std::string>& path) {
  if (!path) return {};
  const OutputFile file(*path, inputs, option);
  for (const OutputFile& other : outputs_) file.require_apart_from(other);
  return outputs_.emplace_back(file);
}

std::optional<StoredDraws> Request::read_stored_fit() {
  if (!stored_fit_) return {};
  if (options.method != Method::automatic || options.draws || options.warmup || options.evidence) {
    refuse("--fit makes no new fit, so --method, --draws, --warmup and --evidence do not apply",
           "leave out those, or --fit");
  }
  return interruptibly([&] { return inputs.draws(*stored_fit_, options.threads); });
}

void Request::refuse_single_fit_options(const std::string& option) const {
  if (!stored_fit_ && !html_) return;
  refuse(std::string(html_ ? "--html" : "--fit") + " is for one fit, and " + option + " makes many",
         "leave out " + option + ", and give the rows of one group alone");
}

Data Request::read_point(const std::vector<std::string>& sources) {
  Data point;
  for (const std::string& source : sources) {
    if (source.find('=') != std::string::npos && ::access(source.c_str(), F_OK) != 0) {
      point.assign(source);
    } else {
      inputs.read_into(point, source);
    }
  }
  return point;
}

Exit Request::conclude(bool trusted) const {
  if (trusted) return Exit::success;
  if (json) tell("warning: do not trust this result; its warnings say why\n");
  return Exit::untrusted;
}

}  // namespace bmi::cli
