#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.hpp"
#include "output/html/chart.hpp"
#include "output/html/plots.hpp"
#include "output/text/figures.hpp"

namespace bmi::output::html {
namespace {

constexpr std::size_t most_panels = 12;
constexpr std::size_t histogram_bins = 36;
constexpr std::size_t curve_bins = 150;
constexpr std::size_t most_bars = 60;
constexpr double tail = 0.001;

/// The whole prior is shown if that makes the window at most this many times as wide.
constexpr double widest_view = 2;
constexpr double margin = 0.15;
constexpr double widest_shared = 3;

bool has_shape(const Quantity& quantity) {
  return !quantity.is_condition && quantity.sd != 0 && (quantity.cdf || quantity.probabilities.size() > 1);
}

/// One panel's quantity, and the stretch of values that it shows.
struct View {
  const Quantity* quantity;
  const Quantity* prior;
  Window own;
  Window window;
};

Window hull(Window a, Window b) { return {std::min(a.from, b.from), std::max(a.to, b.to)}; }

/// Widens the posterior's window towards the prior's, so that it keeps to the values that can occur.
Window with_prior(Window own, const Quantity* prior) {
  const std::optional<Window> before = prior ? window_of(*prior, tail) : std::nullopt;
  const Window both = hull(own, before.value_or(own));
  const double spare = both.width() <= widest_view * own.width() ? both.width() : margin * own.width();
  Window shown{std::max(both.from, own.from - spare), std::min(both.to, own.to + spare)};
  if (shown.from > 0 && shown.from < 0.02 * shown.width()) shown.from = 0;
  return shown;
}

/// The elements of an array share an axis, unless that would squeeze one of them.
std::vector<View> views_of(const Subject& subject, const Quantities& chosen) {
  std::vector<View> views;
  for (const Quantity* quantity : chosen) {
    const Quantity* prior = subject.prior_of(*quantity);
    if (prior && !has_shape(*prior)) prior = nullptr;
    if (const std::optional<Window> own = window_of(*quantity, tail))
      views.push_back({quantity, prior, *own, *own});
  }
  for (auto first = views.begin(); first != views.end();) {
    const auto is_sibling = [&](const View& view) {
      return view.quantity->variable == first->quantity->variable;
    };
    const std::span<View> siblings(first, std::find_if_not(first, views.end(), is_sibling));
    Window all = first->own;
    for (const View& view : siblings) all = hull(all, view.own);
    const bool is_shared = std::ranges::all_of(
        siblings, [&](const View& view) { return all.width() <= widest_shared * view.own.width(); });
    for (View& view : siblings)
      view.window = is_shared ? with_prior(all, first->prior) : with_prior(view.own, view.prior);
    first += std::ssize(siblings);
  }
  return views;
}

/// The height at the middle of each bin, as a probability for each `unit` of width.
std::vector<Point> heights_of(const Histogram& histogram, double unit) {
  std::vector<Point> points;
  for (std::size_t i = 0; i < histogram.shares.size(); ++i)
    points.push_back({histogram.middle(i), histogram.shares[i] * (unit / histogram.bin_width())});
  return points;
}

void add_curve(Chart& chart, const Quantity& quantity, std::span<const Point> heights) {
  const auto fill = [&](Window between, std::string_view style) {
    std::vector<Point> outline;
    std::ranges::copy_if(heights, std::back_inserter(outline), [&](Point p) { return between.holds(p.x); });
    if (outline.empty()) return;
    outline.insert(outline.end(), {{outline.back().x, 0}, {outline.front().x, 0}});
    chart.polygon(outline, style);
  };
  fill({heights.front().x, heights.back().x}, "fill-pale");
  fill({quantity.lower, quantity.upper}, "fill-mid");
  chart.line(heights, "curve");
}

void add_bars(Chart& chart, const Quantity& quantity, std::span<const Point> heights, double half_width) {
  std::array<std::vector<Point>, 2> bars;  // Outside the interval, and inside.
  for (const auto [x, y] : heights) {
    std::vector<Point>& own = bars[x >= quantity.lower && x <= quantity.upper ? 1 : 0];
    own.insert(own.end(), {{x - half_width, 0}, {x + half_width, y}});
  }
  chart.boxes(bars[0], "fill-pale");
  chart.boxes(bars[1], "fill-mid");
}

std::string aside_of(const Quantity& quantity, const Histogram& histogram) {
  std::vector<std::string> parts;
  if (!quantity.distribution.empty()) parts.push_back(quantity.distribution);
  double unseen = 1;
  for (const double share : histogram.shares) unseen -= share;
  if (unseen >= 0.01) parts.push_back(format("{:.0f}% lies beyond the axis", 100 * unseen));
  return join(parts, "; ");
}

Html posterior_panel(const Subject& subject, const View& shown) {
  const Quantity& quantity = *shown.quantity;
  const Quantity* prior = shown.prior;
  const Window view = shown.window;
  const bool whole = is_whole(quantity);
  const bool is_listed = !quantity.probabilities.empty();
  const bool is_curve = !whole && !is_listed && quantity.cdf->traits.is_exact;
  const auto bars = static_cast<std::size_t>(histogram_bins * std::sqrt(view.width() / shown.own.width()));
  const std::size_t bins = is_curve ? curve_bins : whole || is_listed ? most_bars : bars;
  Histogram histogram = histogram_of(quantity, view, bins);
  // A sampler's own draws show every gap and spike, which its few quantiles would smooth over.
  const bool was_sampled = subject.fit().method != Method::exact && subject.fit().method != Method::laplace;
  if (const auto draws = subject.draws_of(quantity.name); was_sampled && !is_curve && !draws.empty())
    histogram.count(draws);

  const double unit = histogram.bin_width();
  const std::vector<Point> heights = heights_of(histogram, unit);
  std::vector<Point> before;
  if (prior) before = heights_of(histogram_of(*prior, view, bins), unit);
  double top = std::ranges::max(heights, {}, &Point::y).y;
  if (prior) top = std::clamp(std::ranges::max(before, {}, &Point::y).y, top, 1.5 * top);
  if (!(top > 0)) return {};

  // The band under the bars holds the interval and the median.
  const double band = -0.06 * top;
  Chart chart({window_around({{histogram.window.from, histogram.window.to}}, 0.015),
               whole ? Axis::Kind::whole : Axis::Kind::linear},
              {{2 * band, 1.04 * top}, Axis::Kind::named});
  if (is_curve) {
    add_curve(chart, quantity, heights);
  } else {
    add_bars(chart, quantity, heights, (whole ? 0.38 : 0.46) * unit);
  }
  chart.line(before, "prior");
  chart.line({{{quantity.lower, band}, {quantity.upper, band}}}, "curve");
  chart.dots({{{quantity.median, band}}}, "dot");
  return panel(quantity.name, aside_of(quantity, histogram),
               chart.svg("The distribution of " + quantity.name));
}

}  // namespace

Html posterior_plots(const Subject& subject) {
  const Quantities chosen = subject.choose(most_panels, has_shape, false);
  Html panels;
  for (const View& view : views_of(subject, chosen)) panels += posterior_panel(subject, view);
  const auto priors = std::ranges::count_if(chosen, [&](const Quantity* q) { return subject.prior_of(*q); });
  std::string words = "Curves are computed exactly; bars are probabilities or shares of draws.";
  if (priors > 0) words += " A prior is on the same scale, so a vague one lies flat along the bottom.";
  if (subject.has_priors() && priors < std::ssize(chosen))
    words += " A prior that is improper, or depends on one that is, cannot be drawn.";
  return gallery(words + subject.shortfall(chosen.size(), has_shape),
                 key_entry("fill-mid", interval_name(subject.fit())) + key_entry("dot", "median") +
                     (priors > 0 ? key_entry("prior", "prior") : Html()),
                 panels);
}

}  // namespace bmi::output::html
