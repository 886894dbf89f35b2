#include "bmi/calibrate.hpp"

#include "cli/commands/commands.hpp"
#include "cli/file_names.hpp"
#include "cli/request.hpp"

namespace bmi::cli {
namespace {

constexpr std::string_view examples = R"(Examples:
  bmi calibrate schools.bm schools.csv
  bmi calibrate schools.bm schools.csv --method laplace --replicates 1000
  bmi calibrate mean.bm --rows 20)";

class Calibrate final : public Command {
 public:
  void declare(std::vector<Option>& options) override {
    request_.declare_data(options).numeric<int>("--rows", "N", calibration_.simulation.rows,
                                                "The number of outcomes, where no data say");
    Group test(options, "Calibration");
    test.numeric<int>("--replicates", "N", calibration_.replicates, "Data sets to simulate and fit [200]");
    test.numeric<double>("--level", "P", calibration_.level,
                         "The chance of failing a method that is right [0.01]");
    request_.declare_results(options).list("--keep", "NAME,...", request_.options.keep,
                                           "Test these variables only [all]");
    request_.declare_fitting(options);
    request_.declare_general(options);
    request_.declare_tuning(options);
  }

  Exit execute(std::vector<std::string> files) override {
    const Model model = request_.inputs.model(take_model(files, "calibrate"));
    const Data data = request_.read_data(files);
    const Calibration calibration = calibrate(model, data, request_.options, calibration_);
    request_.print_result(calibration);
    return request_.conclude(calibration.passed);
  }

 private:
  Request request_;
  CalibrateOptions calibration_;
};

}  // namespace

Listing calibrate_command() {
  return {"calibrate", "Test the method of fitting on data simulated from the prior", examples,
          make_command<Calibrate>};
}

}  // namespace bmi::cli
