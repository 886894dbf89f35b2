#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "bmi/calibrate.hpp"
#include "bmi/report.hpp"
#include "tests/output/examples.hpp"

namespace bmi {
namespace {

using doctest::Contains;

TEST_CASE("a calibration that was stopped gives no verdict") {
  CHECK(to_table(Calibration{.passed = false}).starts_with("NOT CALIBRATED."));
  CHECK(to_table(Calibration{.passed = false, .stopped = true}).starts_with("NO VERDICT."));
}

TEST_CASE("a plot stands alone, shows the variables that are named, and is empty where it does not apply") {
  Fit fit = examples::sampled_fit({});
  fit.draws = {2, 50};
  for (const std::string name : {"height", "<weight>"}) {
    fit.quantities.push_back(examples::sampled(name, 3, 2));
    std::vector<double>& values = fit.draws.columns.emplace_back(Draws::Column{name}).values;
    for (int i = 0; i < 100; ++i) values.push_back(i * 37 % 100 / 16.0);
  }
  const std::string plot = plot_html(Plot::chains, fit, {}, std::vector<std::string>{"<weight>"});
  CHECK(plot.starts_with(R"(<div class="bmi"><style>)"));
  CHECK(plot.c_str() == Contains("<svg"));
  CHECK(plot.c_str() == Contains("&lt;weight&gt;"));
  CHECK(plot.c_str() != Contains(">height<"));
  const std::string all = plot_html(Plot::chains, fit);
  CHECK(all.c_str() == Contains(">height<"));
  CHECK(plot_html(Plot::predictive, fit).empty());
}

}  // namespace
}  // namespace bmi
