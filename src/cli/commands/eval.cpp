#include "bmi/infer.hpp"
#include "cli/commands/commands.hpp"
#include "cli/file_names.hpp"
#include "cli/request.hpp"

namespace bmi::cli {
namespace {

constexpr std::string_view examples = R"(Examples:
  bmi eval model.bm data.csv --at mu=1,sigma=2
  bmi eval model.bm data.csv --at 'b=[0.5,-1],sigma=2'
  bmi eval model.bm data.csv --at point.json --json)";

class Eval final : public Command {
 public:
  void declare(std::vector<Option>& options) override {
    Group(options, "Point").list("--at", "VALUES", at_, "Each parameter, as NAME=VALUE,... or a JSON file");
    request_.declare_data(options);
    request_.declare_results(options);
    request_.declare_general(options);
  }

  Exit execute(std::vector<std::string> files) override {
    const Model model = request_.inputs.model(take_model(files, "eval"));
    const Data data = request_.read_data(files);
    request_.print_result(evaluate(model, data, request_.read_point(at_)));
    return Exit::success;
  }

 private:
  Request request_;
  std::vector<std::string> at_;
};

}  // namespace

Listing eval_command() {
  return {"eval", "Print the log density and its gradient at a point", examples, make_command<Eval>};
}

}  // namespace bmi::cli
