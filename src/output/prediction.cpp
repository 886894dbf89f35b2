#include "output/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/heading.hpp"
#include "output/fit_json.hpp"
#include "output/text/figures.hpp"
#include "output/text/layout.hpp"

namespace bmi {
namespace {

using namespace output::json;
using output::Grid;

std::string place_of(const Location& where) {
  return where.line > 0 ? format("{}:{}", where.file, where.line) : where.file;
}

/// A share of the draws, which cannot tell what is below one in all of them.
std::string share(double value, std::size_t draws) {
  const double least = 1 / static_cast<double>(draws);
  return value < least ? "<" + output::significant(least, 1) : output::significant(value, 2);
}

std::string figure(double value, bool is_whole) {
  return is_whole ? output::plain(value, 10) : output::significant(value, 4);
}

Grid statistics_grid(const PredictedOutcome& outcome, const ModelCheck& check) {
  Grid grid({{"", Grid::Align::left},
             {"observed"},
             {"replicates from"},
             {"to"},
             {"p-value"},
             {"", Grid::Align::left, output::Ink::caution}});
  for (const ModelCheck::Statistic& row : check.statistics) {
    const bool is_whole =
        row.name == "zeros" || (outcome.is_discrete && (row.name == "min" || row.name == "max"));
    grid.add_row({"  " + row.name, figure(row.observed, is_whole), figure(row.lower, is_whole),
                  figure(row.upper, is_whole), output::rounded(row.p_value, -3),
                  row.is_misfit ? "misfit" : ""});
  }
  return grid;
}

Grid surprises_grid(const Fit& fit, const PredictedOutcome& outcome, const ModelCheck& check) {
  Grid grid({{"  most surprising", Grid::Align::left},
             {"observed"},
             {"predicted from"},
             {"to"},
             {"tail"},
             {"", Grid::Align::left}});
  for (const ModelCheck::Surprise& row : check.surprises) {
    const Quantity& quantity = fit.quantities[row.quantity];
    grid.add_row({"  " + quantity.name, output::plain(row.observed, 10),
                  figure(quantity.lower, outcome.is_discrete), figure(quantity.upper, outcome.is_discrete),
                  share(row.tail, fit.draws.chains * fit.draws.per_chain), place_of(row.where)});
  }
  return grid;
}

std::string check_json(const Fit& fit, const ModelCheck& check) {
  const auto coverage = [](const ModelCheck::Coverage& row) {
    return Object().add("interval", number(row.interval)).add("covered", number(row.covered)).close();
  };
  const auto statistic = [](const ModelCheck::Statistic& row) {
    return Object()
        .add("name", quote(row.name))
        .add("observed", number(row.observed))
        .add("lower", number(row.lower))
        .add("upper", number(row.upper))
        .add("p_value", number(row.p_value))
        .add("misfit", boolean(row.is_misfit))
        .close();
  };
  const auto surprise = [&](const ModelCheck::Surprise& row) {
    return Object()
        .add("name", quote(fit.quantities[row.quantity].name))
        .add("file", text_or_null(row.where.file))
        .add("line", row.where.line == 0 ? "null" : std::to_string(row.where.line))
        .add("observed", number(row.observed))
        .add("tail", number(row.tail))
        .close();
  };
  return Object()
      .add("misfit", boolean(check.is_misfit))
      .add("values", std::to_string(check.values))
      .add("coverage", array(check.coverage, inline_array, coverage))
      .add("statistics", array(check.statistics, inline_array, statistic))
      .add("surprises", array(check.surprises, inline_array, surprise))
      .close();
}

}  // namespace

Fit output::fit_to_show(const Prediction& prediction, const TableOptions& options,
                        std::vector<std::string>& notes) {
  const Fit& fit = prediction.fit;
  Fit brief = heading_of(fit);
  // Remarks come after the checks, unless they are reasons not to read on.
  brief.notes.clear();
  if (fit.trusted) brief.warnings.clear();
  auto next = fit.quantities.begin();
  for (const PredictedOutcome& outcome : prediction.outcomes) {
    const std::size_t size = outcome.observed.size();
    const auto missing = static_cast<std::size_t>(
        std::ranges::count_if(outcome.observed, [](double x) { return std::isnan(x); }));
    const bool gaps_only = !options.all && size > longest_array && missing > 0 && missing < size;
    if (gaps_only)
      notes.push_back(
          format("Of {}, the table shows the missing values; --all shows the rest.", outcome.name));
    const std::size_t shown = gaps_only ? missing : size;
    const bool shows_probabilities = size == 1 || !outcome.categories.empty() ||
                                     (outcome.is_category && (options.all || shown <= longest_array));
    for (const double observed : outcome.observed) {
      const Quantity& quantity = *next++;
      if (gaps_only && !std::isnan(observed)) continue;
      brief.quantities.push_back(quantity);
      if (!shows_probabilities) brief.quantities.back().probabilities.clear();
    }
  }
  brief.quantities.insert(brief.quantities.end(), next, fit.quantities.end());
  return brief;
}

std::string output::check_line(const PredictedOutcome& outcome) {
  const ModelCheck& check = *outcome.check;
  std::vector<std::string> coverage;
  for (const auto [interval, covered] : check.coverage)
    coverage.push_back(format("the {:g}% intervals cover {:.0f}%", 100 * interval, 100 * covered));
  const std::string verdict = format("{}. Of {}, {}.", check.is_misfit ? "MISFIT" : "no misfit is seen",
                                     count_of(check.values, "value"), join(coverage, " and "));
  return format("Check of {}: {}", outcome.name, verdict);
}

std::vector<Grid> output::check_grids(const Fit& fit, const PredictedOutcome& outcome) {
  return {statistics_grid(outcome, *outcome.check), surprises_grid(fit, outcome, *outcome.check)};
}

std::string to_table(const Prediction& prediction, const TableOptions& options) {
  const Fit& fit = prediction.fit;
  std::vector<std::string> notes = fit.notes;
  std::vector<std::string> parts{to_table(output::fit_to_show(prediction, options, notes), options)};
  for (const PredictedOutcome& outcome : prediction.outcomes) {
    if (!outcome.check) continue;
    parts.push_back(output::paragraph(output::check_line(outcome)));
    for (const Grid& grid : output::check_grids(fit, outcome)) parts.push_back(grid.text(options.colour));
  }
  parts.push_back(output::remarks(fit.trusted, fit.warnings, notes, options));
  return output::sections(std::move(parts));
}

std::string to_json(const Prediction& prediction) {
  const auto outcome_json = [&](const PredictedOutcome& outcome) {
    return Object()
        .add("name", quote(outcome.name))
        .add("categories", array(outcome.categories, inline_array, quote))
        .add("check", outcome.check ? check_json(prediction.fit, *outcome.check) : "null")
        .add("observed", array(outcome.observed, inline_array, number))
        .close();
  };
  return fit_object(prediction.fit)
      .add("outcomes", array(prediction.outcomes, long_array, outcome_json))
      .close();
}

}  // namespace bmi
