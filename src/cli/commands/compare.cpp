#include "bmi/compare.hpp"

#include <algorithm>

#include "bmi/report.hpp"
#include "cli/commands/commands.hpp"
#include "cli/file_names.hpp"
#include "cli/request.hpp"

namespace bmi::cli {
namespace {

constexpr std::string_view examples = R"(Examples:
  bmi compare line.bm curve.bm data.csv
  bmi compare chance.bm effect.bm trials.csv --prior-odds 99:1
  bmi compare models/*.bm data.csv --json)";

std::vector<double> odds_in(const std::string& text) {
  std::vector<double> odds;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t end = std::min(text.find(':', first), text.size());
    odds.push_back(number<double>("each part of --prior-odds A:B", text.substr(first, end - first)));
    first = end + 1;
  }
  return odds;
}

class Compare final : public Command {
 public:
  void declare(std::vector<Option>& options) override {
    request_.declare_data(options);
    Group comparing(options, "Comparing");
    comparing.text("--prior-odds", "A:B", "The odds of the models before the data, in order [equal]",
                   [this](const std::string& text) { options_.prior_odds = odds_in(text); });
    comparing.numeric<int>("--max-refits", "N", options_.max_refits,
                           "Refits where importance sampling fails [10 to 200]");
    Group results = request_.declare_results(options);
    request_.declare_report(results);
    request_.declare_fitting(options);
    request_.declare_general(options);
    request_.declare_evidence_method(request_.declare_tuning(options));
  }

  Exit execute(std::vector<std::string> files) override {
    if (std::ranges::count_if(files, is_model) < 2) {
      refuse("bmi compare takes at least two models, whose names end in .bm or .model",
             "write: bmi compare MODEL.bm MODEL.bm [DATA...]");
    }
    std::vector<Model> models;
    for (const std::string& file : files) {
      if (is_model(file)) models.push_back(request_.inputs.model(file));
    }
    std::erase_if(files, is_model);
    const Data data = request_.read_data(files);
    const std::optional<OutputFile> report = request_.report_file();
    const Comparison comparison = compare(models, data, request_.options, options_);
    if (report) report->write(to_html(models, comparison));
    request_.print_result(comparison);
    return request_.conclude(comparison.trusted);
  }

 private:
  Request request_;
  CompareOptions options_;
};

}  // namespace

Listing compare_command() {
  return {"compare", "Compare models by their evidence and by cross-validation", examples,
          make_command<Compare>, "MODEL MODEL... [DATA...]"};
}

}  // namespace bmi::cli
