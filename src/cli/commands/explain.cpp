#include "bmi/explain.hpp"

#include "cli/commands/commands.hpp"
#include "cli/file_names.hpp"
#include "cli/request.hpp"

namespace bmi::cli {
namespace {

constexpr std::string_view examples = R"(Examples:
  bmi explain schools.bm schools.csv
  bmi explain schools.bm schools.csv --no-rewrite integrating
  bmi explain schools.bm schools.csv --dot | dot -Tsvg > schools.svg)";

class Explain final : public Command {
 public:
  void declare(std::vector<Option>& options) override {
    request_.declare_data(options);
    request_.declare_results(options).flag("--dot", dot_, "Print the model's graph, for Graphviz");
    request_.declare_fitting(options);
    request_.declare_general(options);
    request_.declare_tuning(options);
  }

  Exit execute(std::vector<std::string> files) override {
    if (dot_ && request_.json) refuse("--dot and --json both take standard output", "ask for one at a time");
    const Model model = request_.inputs.model(take_model(files, "explain"));
    const Data data = request_.read_data(files);
    const Explanation explanation = explain(model, data, request_.options);
    if (dot_) {
      print(to_dot(explanation));
    } else {
      request_.print_result(explanation);
    }
    return Exit::success;
  }

 private:
  Request request_;
  bool dot_ = false;
};

}  // namespace

Listing explain_command() {
  return {"explain", "Say how a model would be fitted, without fitting it", examples, make_command<Explain>};
}

}  // namespace bmi::cli
