#include <algorithm>
#include <cmath>

#include "bmi/calibrate.hpp"
#include "output/json_writer.hpp"
#include "output/names.hpp"
#include "output/text/figures.hpp"
#include "output/text/layout.hpp"

namespace bmi {
namespace {

using namespace output::json;
using output::Grid;
using Test = Calibration::Test;

std::string headline(const Calibration& calibration, const TableOptions& options) {
  if (calibration.passed)
    return "Calibrated: the true values fall among the posterior draws as they should.\n";
  return output::inked(calibration.stopped ? "NO VERDICT." : "NOT CALIBRATED.", output::Ink::alarm,
                       options.colour) +
         "\n" + output::paragraphs(calibration.warnings, "  - ");
}

std::string method_text(const Calibration& calibration) {
  std::vector<std::string> uses;
  for (const auto& [method, count] : calibration.methods)
    uses.push_back(format("{} in {}", output::title_of(method), count));
  return output::paragraph(format("{} of {}, seed {}", uses.empty() ? "no fit in any" : join(uses, " and "),
                                  count_of(calibration.replicates, "replicate"), calibration.seed),
                           "Method: ");
}

/// Uniform ranks are level, at half height.
std::string bars(const Test& test) {
  constexpr std::array<std::string_view, 8> heights{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string text;
  for (const std::size_t count : test.histogram) {
    const std::size_t height =
        7 * count * test.histogram.size() / (2 * std::max<std::size_t>(test.replicates, 1));
    text += heights[std::min(height, heights.size() - 1)];
  }
  return text;
}

std::string test_table(const Calibration& calibration, const TableOptions& options) {
  constexpr Grid::Align left = Grid::Align::left;
  Grid grid({{"", left},
             {"bias"},
             {"width"},
             {"in 90%"},
             {"p"},
             {"ranks", left, output::Ink::picture},
             {"verdict", left}});
  const auto add_row = [&](const Test* test) {
    if (std::isnan(test->p_value)) return grid.add_row({test->name, "", "", "", "", "", test->verdict});
    grid.add_row({test->name, output::rounded(test->bias, -2), output::rounded(test->width, -2),
                  format("{:.0f}%", 100 * test->coverage), output::significant(test->p_value, 2), bars(*test),
                  test->verdict});
  };
  // Failures come first, so that no passes hide them in a long array.
  for (const bool passed : {false, true}) {
    output::add_shortened(
        grid, output::those(calibration.quantities, [&](const Test& test) { return test.passed == passed; }),
        options, add_row);
  }
  return grid.text(options.colour);
}

std::string failure_text(const Calibration& calibration, const TableOptions& options) {
  constexpr std::size_t most_shown = 3;
  const std::vector<Replicate>& failures = calibration.failures;
  if (failures.empty()) return {};
  const std::size_t shown = options.all ? failures.size() : std::min(most_shown, failures.size());
  std::string text = "Fits that failed; 'bmi simulate --seed SEED --data-out FILE' writes their data:\n";
  for (const Replicate& failed : std::span(failures).first(shown))
    text += output::paragraph(format("Seed {}: {}", failed.seed, failed.failure), "  - ");
  return shown == failures.size() ? text
                                  : text + format("  … {} more; --all shows them\n", failures.size() - shown);
}

std::string test_json(const Test& test) {
  const std::vector<std::size_t> counts(test.histogram.begin(), test.histogram.end());
  return Object()
      .add("name", quote(test.name))
      .add("passed", boolean(test.passed))
      .add("verdict", quote(test.verdict))
      .add("p_value", number(test.p_value))
      .add("bias", number(test.bias))
      .add("width", number(test.width))
      .add("coverage", number(test.coverage))
      .add("replicates", std::to_string(test.replicates))
      .add("histogram", array(counts, inline_array, [](std::size_t count) { return std::to_string(count); }))
      .close();
}

std::string usage_json(const Calibration::Usage& usage) {
  return Object()
      .add("method", quote(to_string(usage.method)))
      .add("replicates", std::to_string(usage.replicates))
      .close();
}

std::string failure_json(const Replicate& failed) {
  return Object()
      .add("replicate", std::to_string(failed.number))
      .add("seed", std::to_string(failed.seed))
      .add("fitted", boolean(failed.method != Method::automatic))
      .add("reason", quote(failed.failure))
      .close();
}

}  // namespace

std::string to_table(const Calibration& calibration, const TableOptions& options) {
  return output::sections({headline(calibration, options), method_text(calibration),
                           test_table(calibration, options), failure_text(calibration, options),
                           output::remarks(true, {}, calibration.notes, options)});
}

std::string to_json(const Calibration& calibration) {
  return result()
      .add("passed", boolean(calibration.passed))
      .add("stopped", boolean(calibration.stopped))
      .add("warnings", array(calibration.warnings, long_array, quote))
      .add("notes", array(calibration.notes, long_array, quote))
      .add("seed", std::to_string(calibration.seed))
      .add("replicates", std::to_string(calibration.replicates))
      .add("level", number(calibration.level))
      .add("methods", array(calibration.methods, long_array, usage_json))
      .add("failures", array(calibration.failures, long_array, failure_json))
      .add("quantities", array(calibration.quantities, long_array, test_json))
      .close();
}

}  // namespace bmi
