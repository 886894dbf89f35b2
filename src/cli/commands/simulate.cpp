#include "bmi/simulate.hpp"

#include "bmi/stored.hpp"
#include "cli/commands/commands.hpp"
#include "cli/file_names.hpp"
#include "cli/request.hpp"

namespace bmi::cli {
namespace {

constexpr std::string_view examples = R"(Examples:
  bmi simulate schools.bm schools.csv
  bmi simulate line.bm predictors.csv --data-out fake.csv --seed 7
  bmi simulate mean.bm --rows 50 --out draws.csv)";

class Simulate final : public Command {
 public:
  void declare(std::vector<Option>& options) override {
    request_.declare_data(options).numeric<int>("--rows", "N", simulation_.rows,
                                                "The number of outcomes, where no data say");
    Group results = request_.declare_results(options);
    request_.declare_intervals(results);
    results.file("--data-out", data_out_, "Write one data set as CSV or .json, and show its true values");
    results.file("--out", out_, "Write the draws as CSV");
    results.list("--keep", "NAME,...", request_.options.keep, "Store and show these variables only [all]");
    results.numeric<int>("--chains", "N", request_.options.chains, "Chains in the file of draws [4]");
    results.numeric<int>("--draws", "N", request_.options.draws, "Draws per chain in that file [1000]");
    request_.declare_general(options);
  }

  Exit execute(std::vector<std::string> files) override {
    if (out_ && data_out_)
      refuse("--out writes many draws, and --data-out only one", "ask for one at a time");
    const Model model = request_.inputs.model(take_model(files, "simulate"));
    const Data data = request_.read_data(files);
    return data_out_ ? write_data_set(model, data) : summarise(model, data);
  }

 private:
  Exit summarise(const Model& model, const Data& data) {
    const std::optional<OutputFile> out = request_.output("--out", out_);
    request_.options.draw_exact = out.has_value();
    Fit fit = simulate(model, data, request_.options, simulation_);
    if (out) sign_draws(fit, not_a_fit);
    if (out) out->write([&](const Sink& sink) { write_csv(fit.draws, sink, request_.options.threads); });
    request_.print_result(fit);
    return request_.conclude(fit.trusted);
  }

  Exit write_data_set(const Model& model, const Data& data) {
    const std::optional<OutputFile> out = request_.output("--data-out", data_out_);
    const DataFormat format = data_out_->ends_with(".json") ? DataFormat::json : DataFormat::csv;
    SimulatedData simulated = simulate_data(model, data, request_.options, simulation_);
    std::string left_out;
    out->write([&](const Sink& sink) {
      for (const std::string& header : write_data(simulated, format, sink, request_.options.threads))
        left_out += (left_out.empty() ? "" : ", ") + header;
    });
    if (!left_out.empty())
      simulated.notes.push_back("The file holds one table. Give " + left_out +
                                " as before, or write a .json file.");
    request_.print_result(simulated);
    return Exit::success;
  }

  Request request_;
  SimulateOptions simulation_;
  std::optional<std::string> out_;
  std::optional<std::string> data_out_;
};

}  // namespace

Listing simulate_command() {
  return {"simulate", "Draw parameters and outcomes from the prior", examples, make_command<Simulate>};
}

}  // namespace bmi::cli
