#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "output/html/chart.hpp"
#include "output/html/plots.hpp"
#include "output/names.hpp"

namespace bmi::output::html {
namespace {

constexpr std::size_t most_panels = 12;
constexpr std::size_t most_named = 40;
constexpr std::size_t most_unnamed = 200;
constexpr double row_height = 16;

/// An element as a point with an interval. A condition is its probability alone.
struct Mark {
  double centre;
  double lower;
  double upper;
};

Mark mark_of(const Quantity* quantity) {
  if (!std::isnan(quantity->estimate)) return {quantity->estimate, quantity->lower, quantity->upper};
  if (quantity->is_condition) return {quantity->mean, undefined, undefined};
  return {quantity->median, quantity->lower, quantity->upper};
}

double centre_of(const Quantity* quantity) { return mark_of(quantity).centre; }

Axis axis_for(const Quantities& elements) {
  if (elements.front()->is_condition) return {{-0.04, 1.04}, Axis::Kind::linear, "probability"};
  std::vector<double> ends;
  for (const Quantity* element : elements) {
    const Mark mark = mark_of(element);
    ends.insert(ends.end(), {mark.centre, mark.lower, mark.upper});
  }
  return {window_around(ends), is_whole(*elements.front()) ? Axis::Kind::whole : Axis::Kind::linear};
}

Html named_panel(const Quantities& elements) {
  std::vector<std::string> labels;
  std::vector<Point> centres;
  std::vector<Point> intervals;
  std::vector<Point> halves;
  for (const Quantity* element : elements) {
    const double y = -static_cast<double>(labels.size());
    const Mark mark = mark_of(element);
    labels.push_back(join(element->index));
    centres.push_back({mark.centre, y});
    intervals.insert(intervals.end(), {{mark.lower, y}, {mark.upper, y}});
    if (element->cdf)
      halves.insert(halves.end(), {{element->cdf->quantile(0.25), y}, {element->cdf->quantile(0.75), y}});
  }
  Chart chart(axis_for(elements), rows_named(labels), row_height * static_cast<double>(labels.size()) + 4);
  chart.rule_at_x(0);
  chart.segments(intervals, "curve");
  chart.segments(halves, "thick");
  chart.dots(centres, "dot");
  const std::string& name = elements.front()->variable;
  return panel(name, "", chart.svg("An interval for each element of " + name));
}

/// Whether neighbours are alike, as along a time series, so that their own order tells more than their ranks.
bool is_series(const Quantities& elements) {
  if (elements.front()->index.size() != 1) return false;
  double near = 0;
  double far = 0;
  for (std::size_t i = 1; i < elements.size(); ++i) {
    near += std::abs(centre_of(elements[i]) - centre_of(elements[i - 1]));
    far +=
        std::abs(centre_of(elements[i]) - centre_of(elements[(i + elements.size() / 3) % elements.size()]));
  }
  return near < 0.6 * far;
}

Html long_panel(Quantities elements) {
  const std::string& name = elements.front()->variable;
  std::erase_if(elements, [](const Quantity* element) { return std::isnan(centre_of(element)); });
  if (elements.empty()) return {};
  const bool in_order = is_series(elements);
  if (!in_order) std::ranges::stable_sort(elements, {}, centre_of);

  Quantities shown;
  std::vector<Point> centres;
  std::vector<Point> intervals;
  for (const std::size_t place : evenly_spaced(elements.size(), most_unnamed)) {
    const auto x = static_cast<double>(place + 1);
    const Mark mark = mark_of(shown.emplace_back(elements[place]));
    centres.push_back({x, mark.centre});
    intervals.insert(intervals.end(), {{x, mark.lower}, {x, mark.upper}});
  }
  const auto count = static_cast<double>(elements.size());
  Axis places{window_around({{1, count}}, 0.02), Axis::Kind::whole, "rank"};
  if (in_order) {
    places = {places.window, Axis::Kind::named};
    for (const std::size_t place : evenly_spaced(elements.size(), 5))
      places.names.push_back({static_cast<double>(place + 1), elements[place]->index.front()});
  }
  Chart chart(places, axis_for(shown), 170);
  chart.segments(intervals, "hair");
  chart.rule_at_y(0);
  chart.dots(centres, "dot-small");
  std::string aside = format(
      "{}{} elements", shown.size() < elements.size() ? format("{} of ", shown.size()) : "", elements.size());
  if (!in_order) aside += format(", from {} up to {}", elements.front()->name, elements.back()->name);
  return panel(name, aside, chart.svg("Intervals for the elements of " + name));
}

}  // namespace

Html interval_plots(const Subject& subject) {
  const bool is_estimate = gives_point_estimates(subject.fit().method);
  Html panels;
  std::size_t count = 0;
  bool has_halves = false;
  for (const Quantities& elements : subject.variables()) {
    if ((elements.size() == 1 && !is_estimate) || ++count > most_panels) continue;
    const bool is_named = elements.size() <= most_named;
    panels += is_named ? named_panel(elements) : long_panel(elements);
    has_halves = has_halves || (is_named && elements.front()->cdf);
  }
  return gallery(count > most_panels ? format("Of {} variables, {} are shown.", count, most_panels) : "",
                 key_entry("dot", is_estimate ? "estimate" : "median") +
                     (has_halves ? key_entry("thick", "central 50%") : Html()) +
                     key_entry("curve", interval_name(subject.fit())),
                 panels);
}

}  // namespace bmi::output::html
