#include "cli/commands.hpp"

#include <unistd.h>

#include <cstdio>
#include <optional>

#include "bmi/bmi.hpp"
#include "cli/inputs.hpp"
#include "cli/outputs.hpp"

namespace bmi::cli {
namespace {

Data read_data(const Request& request, Inputs& inputs) {
  Data data;
  ReadOptions reading = request.reading;
  reading.threads = request.options.threads;
  for (const std::string& path : request.data) inputs.read_into(data, path, reading);
  for (const std::string& assignments : request.set) data.assign(assignments);
  return data;
}

/// Values of parameters, each given as `name=value,…` or as a JSON file.
Data read_point(const std::vector<std::string>& sources, Inputs& inputs) {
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

template <typename Result>
void print_result(const Result& result, const Request& request) {
  print(request.json ? to_json(result) : to_table(result, request.table));
}

Exit run(const Request& request, const Model& model, const Data& data, Inputs& inputs) {
  Options options = request.options;
  if (request.init) options.init = read_point({*request.init}, inputs);
  std::optional<OutputFile> out;
  if (request.out) out.emplace(*request.out, inputs);
  options.draw_exact = out.has_value();

  const Fit fit = infer(model, data, options);
  // The draws go first: a reader who closes the table early must not cost the fit.
  if (out) out->write([&](const Sink& sink) { write_csv(fit.draws, sink, options.threads); });
  print_result(fit, request);
  if (fit.trusted) return Exit::success;
  if (request.json) std::fputs("warning: do not trust this result; its warnings say why\n", stderr);
  return Exit::untrusted;
}

Exit eval(const Request& request, const Model& model, const Data& data, Inputs& inputs) {
  print_result(evaluate(model, data, read_point(request.at, inputs)), request);
  return Exit::success;
}

}  // namespace

Exit execute(const Request& request) {
  Inputs inputs;
  const Model model = inputs.model(request.model);
  const Data data = read_data(request, inputs);
  switch (request.command) {
    case Command::run: return run(request, model, data, inputs);
    case Command::eval: return eval(request, model, data, inputs);
  }
  return Exit::internal_fault;
}

}  // namespace bmi::cli
