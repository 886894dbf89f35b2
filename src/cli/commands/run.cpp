#include "bmi/infer.hpp"
#include "bmi/report.hpp"
#include "cli/commands/commands.hpp"
#include "cli/file_names.hpp"
#include "cli/groups.hpp"
#include "cli/request.hpp"

namespace bmi::cli {
namespace {

constexpr std::string_view examples = R"(Examples:
  bmi run schools.bm schools.csv --html schools.html
  bmi run lottery.bm --set prizes=4 --interval 0.9 --hdi
  bmi run radon.bm homes.csv counties.csv --out draws.csv --keep a,sigma
  bmi run demand.bm sales.csv --by store
  gunzip -c big.csv.gz | bmi run model.bm - --json)";

class Run final : public Command {
 public:
  void declare(std::vector<Option>& options) override {
    request_.declare_data(options).list("--by", "COLUMN,...", by_, "Fit each group of rows separately");
    Group results = request_.declare_results(options);
    request_.declare_intervals(results);
    results.flag("--evidence", request_.options.evidence, "Give the log evidence, or say why there is none");
    results.file("--out", out_, "Write the draws as CSV");
    request_.declare_report(results);
    results.list("--keep", "NAME,...", request_.options.keep, "Store and show these variables only [all]");
    request_.declare_stored_fit(request_.declare_fitting(options));
    request_.declare_general(options);
    request_.declare_evidence_method(request_.declare_tuning(options));
  }

  Exit execute(std::vector<std::string> files) override {
    const Model model = request_.inputs.model(take_model(files, "run"));
    Data data = request_.read_data(files);
    if (!by_.empty()) request_.refuse_single_fit_options("--by");
    std::optional<StoredDraws> stored = request_.read_stored_fit();
    const std::optional<OutputFile> out = request_.output("--out", out_);
    const std::optional<OutputFile> report = request_.report_file();
    request_.options.draw_exact = out.has_value();
    if (!by_.empty()) return run_groups(model, data, by_, out, request_);

    const Data for_report = report ? data : Data();
    const double signature = out ? fingerprint(model, data) : undefined;
    Fit fit = stored ? summarise(model, data, std::move(*stored), request_.options)
                     : infer(model, std::move(data), request_.options);
    if (out) sign_draws(fit, signature);
    // The files go first: a reader who closes the table early must not cost the fit.
    if (out) out->write([&](const Sink& sink) { write_csv(fit.draws, sink, request_.options.threads); });
    if (report)
      report->write(
          to_html(model, fit, background_of(model, for_report, fit, request_.options), request_.table));
    request_.print_result(fit);
    return request_.conclude(fit.trusted);
  }

 private:
  Request request_;
  std::optional<std::string> out_;
  std::vector<std::string> by_;
};

}  // namespace

Listing run_command() { return {"run", "Fit a model and print its posterior", examples, make_command<Run>}; }

}  // namespace bmi::cli
