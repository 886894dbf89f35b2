#include "bmi/predict.hpp"

#include "bmi/report.hpp"
#include "cli/commands/commands.hpp"
#include "cli/file_names.hpp"
#include "cli/request.hpp"

namespace bmi::cli {
namespace {

constexpr std::string_view examples = R"(Examples:
  bmi predict counts.bm counts.csv
  bmi predict radon.bm homes.csv --on new_homes.csv --interval 0.9
  bmi predict radon.bm homes.csv --fit draws.csv --on new_homes.csv --out predicted.csv)";

class Predict final : public Command {
 public:
  void declare(std::vector<Option>& options) override {
    request_.declare_data(options).file("--on", on_, "Predict these new rows [the fitted ones]");
    Group results = request_.declare_results(options);
    request_.declare_intervals(results);
    results.file("--out", out_, "Write the predictive draws as CSV");
    request_.declare_report(results);
    request_.declare_stored_fit(request_.declare_fitting(options));
    request_.declare_general(options);
    request_.declare_tuning(options);
  }

  Exit execute(std::vector<std::string> files) override {
    const Model model = request_.inputs.model(take_model(files, "predict"));
    const Data data = request_.read_data(files);
    PredictOptions what{.keep_draws = out_.has_value()};
    if (on_) request_.inputs.read_into(what.on.emplace(), *on_, request_.reading);
    std::optional<StoredDraws> stored = request_.read_stored_fit();
    const std::optional<OutputFile> out = request_.output("--out", out_);
    const std::optional<OutputFile> report = request_.report_file();
    if (!report) what.replicates = 0;

    const Options& options = request_.options;
    Prediction prediction = stored ? posterior_predictive(model, data, std::move(*stored), what, options)
                                   : posterior_predictive(model, data, what, options);
    if (out) {
      sign_draws(prediction.fit, not_a_fit);
      out->write([&](const Sink& sink) { write_csv(prediction.fit.draws, sink, options.threads); });
    }
    if (report) report->write(to_html(model, prediction, request_.table));
    request_.print_result(prediction);
    return request_.conclude(prediction.fit.trusted);
  }

 private:
  Request request_;
  std::optional<std::string> on_;
  std::optional<std::string> out_;
};

}  // namespace

Listing predict_command() {
  return {"predict", "Predict the outcomes, and check the model against the data", examples,
          make_command<Predict>};
}

}  // namespace bmi::cli
