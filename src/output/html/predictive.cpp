#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.hpp"
#include "output/html/chart.hpp"
#include "output/html/plots.hpp"
#include "output/prediction.hpp"

namespace bmi::output::html {
namespace {

constexpr std::size_t most_outcomes = 6;
constexpr std::size_t most_rows = 150;
constexpr std::size_t most_named_rows = 20;
constexpr std::size_t fewest_to_bin = 12;
constexpr std::size_t most_groups = 10;

/// One value of an outcome that is not missing.
struct Row {
  std::size_t place;
  double observed;
  double expected;
  const Quantity* predicted;
};

/// In the order of their predictions.
std::vector<Row> rows_of(const Fit& fit, const PredictedOutcome& outcome) {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < outcome.observed.size(); ++i) {
    const Quantity& predicted = fit.quantities[outcome.first + i];
    const double expected =
        outcome.is_discrete && !std::isnan(predicted.mean) ? predicted.mean : predicted.median;
    if (!std::isnan(outcome.observed[i]) && !std::isnan(expected))
      rows.push_back({i, outcome.observed[i], expected, &predicted});
  }
  std::ranges::stable_sort(rows, {}, &Row::expected);
  return rows;
}

/// The values of a data set in these rows.
std::vector<double> values_in(std::span<const double> data_set, std::span<const Row> rows) {
  std::vector<double> values;
  for (const Row& row : rows) values.push_back(data_set[row.place]);
  return values;
}

/// The two values that leave out a share `tail` on each side.
std::array<double, 2> ends_of(std::vector<double> values, double tail) {
  std::erase_if(values, [](double x) { return !std::isfinite(x); });
  if (values.empty()) return {undefined, undefined};
  const auto skipped = static_cast<std::ptrdiff_t>(tail * static_cast<double>(values.size()));
  std::ranges::nth_element(values, values.begin() + skipped);
  const double lowest = values.begin()[skipped];
  std::ranges::nth_element(values, values.end() - 1 - skipped);
  return {lowest, values.end()[-1 - skipped]};
}

Html overlay_panel(const PredictedOutcome& outcome, std::span<const Row> rows) {
  if (rows.size() < fewest_to_bin || outcome.replicates.empty()) return {};
  const auto [least, most] = ends_of(values_in(outcome.observed, rows), 0.001);
  const auto [low, high] = ends_of(values_in(outcome.replicates.front(), rows), 0.02);
  const double count = std::clamp(2.5 * std::cbrt(static_cast<double>(rows.size())), 8.0, 40.0);
  const bool has_names = !outcome.categories.empty();
  const Window window = has_names ? Window{1, static_cast<double>(outcome.categories.size())}
                                  : window_around({{least, most, low, high}}, outcome.is_discrete ? 0 : 0.05);
  Histogram histogram =
      bins_over(window, outcome.is_discrete ? 30 : static_cast<std::size_t>(count), outcome.is_discrete);

  double top = 1;
  const auto outline = [&](std::span<const double> data_set) {
    histogram.count(values_in(data_set, rows));
    std::vector<Point> points;
    for (std::size_t i = 0; i < histogram.shares.size(); ++i) {
      points.push_back({histogram.middle(i), histogram.shares[i] * static_cast<double>(rows.size())});
      top = std::max(top, points.back().y);
    }
    return points;
  };
  std::vector<std::vector<Point>> replicates;
  for (const std::vector<double>& replicate : outcome.replicates) replicates.push_back(outline(replicate));
  const std::vector<Point> data = outline(outcome.observed);

  Axis x{histogram.window,
         has_names             ? Axis::Kind::named
         : outcome.is_discrete ? Axis::Kind::whole
                               : Axis::Kind::linear,
         outcome.name};
  for (const std::size_t i : evenly_spaced(outcome.categories.size(), 30))
    x.names.push_back({static_cast<double>(i + 1), outcome.categories[i]});
  Chart chart(x, {{-0.02 * top, 1.05 * top}, Axis::Kind::whole, "count"}, 160);
  for (const std::vector<Point>& replicate : replicates) chart.line(replicate, "replicate");
  chart.line(data, "data");
  if (outcome.is_discrete) chart.dots(data, "dot");
  return panel("Distribution", format("with {}", count_of(replicates.size(), "replicate")),
               chart.svg("The data and replicates of " + outcome.name));
}

Html rows_panel(const PredictedOutcome& outcome, std::span<const Row> rows) {
  const bool is_named = rows.size() <= most_named_rows;
  std::vector<std::string> labels;
  std::vector<double> ends;
  std::vector<Point> intervals;
  std::array<std::vector<Point>, 2> dots;  // Inside their intervals, and outside.
  for (const std::size_t place : evenly_spaced(rows.size(), most_rows)) {
    const Row& row = rows[place];
    const double lower = row.predicted->lower;
    const double upper = row.predicted->upper;
    const auto rank = static_cast<double>(place);
    const auto at = [&](double value) { return is_named ? Point{value, -rank} : Point{rank + 1, value}; };
    labels.push_back(join(row.predicted->index));
    ends.insert(ends.end(), {row.observed, lower, upper});
    intervals.insert(intervals.end(), {at(lower), at(upper)});
    dots[row.observed < lower || row.observed > upper ? 1 : 0].push_back(at(row.observed));
  }
  const auto count = static_cast<double>(rows.size());
  const Axis values{window_around(ends), outcome.is_discrete ? Axis::Kind::whole : Axis::Kind::linear,
                    outcome.name};
  Chart chart = is_named
                    ? Chart(values, rows_named(labels), 16 * count + 4)
                    : Chart({window_around({{1, count}}, 0.02), Axis::Kind::whole, "rank of the prediction"},
                            values, 160);
  chart.segments(intervals, "hair");
  chart.dots(dots[0], is_named ? "dot" : "dot-small");
  chart.dots(dots[1], "dot-outside");
  return panel("Value by value", rows.size() > most_rows ? format("{} of {}", most_rows, rows.size()) : "",
               chart.svg("Each value of " + outcome.name + " and its predictive interval"));
}

/// A yes-or-no value is always inside its interval, so this groups the rows by their predictions.
Html calibration_panel(const PredictedOutcome& outcome, std::span<const Row> rows) {
  const std::size_t groups = std::clamp<std::size_t>(rows.size() / 15, 1, most_groups);
  std::vector<Point> shares;
  std::vector<Point> spreads;
  for (std::size_t group = 0; group < groups; ++group) {
    const std::size_t first = group * rows.size() / groups;
    const auto members = rows.subspan(first, (group + 1) * rows.size() / groups - first);
    const auto size = static_cast<double>(members.size());
    Point mean;
    double variance = 0;
    for (const Row& row : members) {
      mean = {mean.x + row.expected / size, mean.y + row.observed / size};
      variance += row.expected * (1 - row.expected) / (size * size);
    }
    shares.push_back(mean);
    const double reach = 2 * std::sqrt(variance);
    spreads.insert(spreads.end(),
                   {{mean.x, std::max(mean.x - reach, 0.0)}, {mean.x, std::min(mean.x + reach, 1.0)}});
  }
  std::vector<double> ends;
  for (const Point point : shares) ends.push_back(point.y);
  for (const Point point : spreads) ends.push_back(point.y);
  const Window window = window_around(ends);
  Chart chart({window, Axis::Kind::linear, "predicted share"}, {window, Axis::Kind::linear, "observed share"},
              160);
  chart.line({{{window.from, window.from}, {window.to, window.to}}}, "rule");
  chart.segments(spreads, "hair");
  chart.dots(shares, "dot");
  return panel("Calibration", "in " + count_of(groups, "group"),
               chart.svg("The observed share of " + outcome.name + " against the predicted"));
}

Html outcome_plots(const Fit& fit, const PredictedOutcome& outcome) {
  if (outcome.check->is_censored)
    return caption(
        "Some values are censored and their predictions are not, so the two are not drawn together.");
  const std::vector<Row> rows = rows_of(fit, outcome);
  if (rows.empty()) return {};
  const bool is_binary =
      outcome.is_discrete && outcome.categories.empty() && std::ranges::all_of(rows, [](const Row& row) {
        return row.predicted->lower >= 0 && row.predicted->upper <= 1 && row.expected <= 1 &&
               (row.observed == 0 || row.observed == 1);
      });
  Html key = key_entry("dot", "data") + key_entry("hair", "the model");
  if (is_binary) {
    return gallery(
        "Rows are grouped by their predictions, and each line spans two binomial sds. Predictions are drawn "
        "towards "
        "the values that they were fitted to, so with many parameters a steeper pattern than the diagonal is "
        "no fault.",
        key, calibration_panel(outcome, rows));
  }
  if (!outcome.categories.empty()) return gallery("", key, overlay_panel(outcome, rows));
  return gallery("", key + key_entry("dot-outside", "outside its " + interval_name(fit)),
                 overlay_panel(outcome, rows) + rows_panel(outcome, rows));
}

}  // namespace

Html predictive_plots(const Prediction& prediction) {
  Html all;
  std::size_t count = 0;
  for (const PredictedOutcome& outcome : prediction.outcomes) {
    if (!outcome.check || ++count > most_outcomes) continue;
    all += tag("p", check_line(outcome)) + outcome_plots(prediction.fit, outcome);
    for (const Grid& grid : check_grids(prediction.fit, outcome)) all += table(grid);
  }
  return count > most_outcomes ? all + caption(format("Of {} outcomes, {} are shown.", count, most_outcomes))
                               : all;
}

}  // namespace bmi::output::html
