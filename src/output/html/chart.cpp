#include "output/html/chart.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/format.hpp"
#include "output/text/figures.hpp"
#include "output/text/unicode.hpp"

namespace bmi::output::html {
namespace {

// In the units of the drawing.
constexpr double whole_width = 320;
constexpr double edge = 6;
constexpr double line_height = 15;
constexpr double letter_width = 6.2;

constexpr std::size_t longest_label = 20;  // In letters.

bool is_drawable(Point point) { return !std::isnan(point.x) && !std::isnan(point.y); }

/// With its middle left out if it is long, since labels often differ only at one end.
std::string shortened(std::string_view label, std::size_t room) {
  std::string shown = printable(label);
  std::size_t left = width_of(shown);
  if (left <= room) return shown;
  std::string head;
  std::string_view rest = shown;
  while (left > room / 2) {
    const std::string_view letter = take_character(rest).bytes;
    left -= width_of(letter);
    if (width_of(head) + 1 < room / 2) head += letter;
  }
  return head + "…" + std::string(rest);
}

double label_width(std::span<const Tick> ticks) {
  std::size_t widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, width_of(tick.label));
  return letter_width * static_cast<double>(widest);
}

std::string with_minus_sign(std::string number) {
  return number[0] == '-' ? number.replace(0, 1, "−") : number;
}

/// At multiples of 1, 2 or 5 times a power of ten, and at most `most` + 1 of them.
std::vector<Tick> linear_ticks(Window window, int most, bool whole) {
  const double least = std::max(window.width() / most, whole ? 1.0 : 0.0);
  int place = leading_place(least);
  const double digit = least / std::pow(10.0, place);
  if (digit > 5) ++place;
  const double step = (digit > 5 || digit <= 1 ? 1 : digit <= 2 ? 2 : 5) * std::pow(10.0, place);
  std::vector<Tick> ticks;
  for (int i = 0; i <= most; ++i) {
    const double value = (std::ceil(window.from / step) + i) * step;
    if (value <= window.to + 1e-9 * step) ticks.push_back({value, with_minus_sign(rounded(value, place))});
  }
  return ticks;
}

std::vector<Tick> ticks_of(const Axis& axis, int most) {
  if (axis.kind == Axis::Kind::named) {
    std::vector<Tick> ticks = axis.names;
    for (Tick& tick : ticks) tick.label = shortened(tick.label, longest_label);
    return ticks;
  }
  if (axis.kind != Axis::Kind::logarithmic)
    return linear_ticks(axis.window, most, axis.kind == Axis::Kind::whole);
  std::vector<Tick> ticks =
      linear_ticks({std::log10(axis.window.from), std::log10(axis.window.to)}, most, true);
  for (Tick& tick : ticks) {
    tick.value = std::pow(10.0, tick.value);
    tick.label = significant(tick.value, 1);
  }
  return ticks;
}

/// How far along the axis a value is, from 0 to 1, or a little outside that.
double share_along(const Axis& axis, double value) {
  const auto [from, to] = axis.window;
  const double share =
      axis.kind == Axis::Kind::logarithmic
          ? (std::log(std::max(value, 0.0)) - std::log(from)) / (std::log(to) - std::log(from))
          : (value - from) / (to - from);
  return std::clamp(share, -5.0, 6.0);
}

Html text_at(double x, double y, std::string_view style, std::string_view words) {
  return tag(format(R"(text x="{:.1f}" y="{:.1f}" class="{}")", x, y, style), words);
}

}  // namespace

Window window_around(std::span<const double> values, double margin) {
  constexpr double largest = 1e300;
  Window window{largest, -largest};
  for (const double value : values) {
    if (std::abs(value) < largest) window = {std::min(window.from, value), std::max(window.to, value)};
  }
  if (window.width() < 0) return {};
  const double size = std::max(std::abs(window.from), std::abs(window.to));
  const bool is_point = window.width() <= 1e-12 * size + 1 / largest;
  const double spare = !is_point ? margin * window.width() : size > 1 / largest ? size / 10 : 1;
  return {window.from - spare, window.to + spare};
}

Axis rows_named(std::span<const std::string> labels) {
  Axis axis{{0.4 - static_cast<double>(labels.size()), 0.6}, Axis::Kind::named};
  for (const std::string& label : labels)
    axis.names.push_back({-static_cast<double>(axis.names.size()), label});
  return axis;
}

Chart::Chart(Axis x, Axis y, double height)
    : x_(std::move(x)),
      y_(std::move(y)),
      y_ticks_(ticks_of(y_, std::clamp(static_cast<int>(height / 22), 4, 6))),
      left_(edge + label_width(y_ticks_) + (y_.title.empty() ? 0 : line_height)),
      width_(whole_width - left_ - edge),
      height_(height) {}

double Chart::across(double x) const { return width_ * share_along(x_, x); }
double Chart::down(double y) const { return height_ * (1 - share_along(y_, y)); }
std::string Chart::place(Point point) const {
  return format("{:.1f} {:.1f}", across(point.x), down(point.y));
}

void Chart::add(const std::string& path, std::string_view style) {
  if (!path.empty()) marks_ += Html::raw(format(R"(<path class="{}" d="{}"/>)", style, path));
}

std::string Chart::path_through(std::span<const Point> points) const {
  std::string path;
  for (const Point point : points) {
    if (is_drawable(point)) path += (path.empty() ? "M" : " ") + place(point);
  }
  return path;
}

void Chart::line(std::span<const Point> points, std::string_view style) { add(path_through(points), style); }

void Chart::polygon(std::span<const Point> points, std::string_view style) {
  if (const std::string path = path_through(points); !path.empty()) add(path + "z", style);
}

void Chart::dots(std::span<const Point> points, std::string_view style) {
  std::string path;
  for (const Point point : points) {
    if (x_.window.holds(point.x) && y_.window.holds(point.y)) path += "M" + place(point) + "h0";
  }
  add(path, style);
}

void Chart::segments(std::span<const Point> ends, std::string_view style) {
  std::string path;
  for (std::size_t i = 0; i + 1 < ends.size(); i += 2) {
    if (is_drawable(ends[i]) && is_drawable(ends[i + 1])) path += path_through(ends.subspan(i, 2));
  }
  add(path, style);
}

void Chart::boxes(std::span<const Point> ends, std::string_view style) {
  std::string path;
  for (std::size_t i = 0; i + 1 < ends.size(); i += 2) {
    const Point a = ends[i];
    const Point b = ends[i + 1];
    if (is_drawable(a) && is_drawable(b) && a.y != b.y)
      path += format("M{}H{:.1f}V{:.1f}H{:.1f}z", place(a), across(b.x), down(b.y), across(a.x));
  }
  add(path, style);
}

void Chart::rule_at_x(double x) {
  if (x_.window.holds(x)) add(format("M{:.1f} 0v{}", across(x), height_), "rule");
}

void Chart::rule_at_y(double y) {
  if (y_.window.holds(y)) add(format("M0 {:.1f}h{:.1f}", down(y), width_), "rule");
}

Html Chart::svg(std::string_view description) const {
  const double bottom = edge + height_;
  Html labels;
  std::string grid;
  for (const Tick& tick : y_ticks_) {
    grid += format("M{:.1f} {:.1f}h{:.1f}", left_, edge + down(tick.value), width_);
    labels += text_at(left_ - 4, edge + down(tick.value) + 3.5, "end", tick.label);
  }
  std::string axis = format("M{:.1f} {}h{:.1f}", left_, bottom, width_);
  const std::vector<Tick> ticks = ticks_of(x_, 7);
  const double half_label = label_width(ticks) / 2;
  double free_from = -HUGE_VAL;
  for (const Tick& tick : ticks) {
    const double x = left_ + across(tick.value);
    axis += format("M{:.1f} {}v3", x, bottom);
    const double half_own = label_width({&tick, 1}) / 2;
    if (x - half_label < free_from || x - half_own < -edge || x + half_own > whole_width + edge) continue;
    labels += text_at(x, bottom + line_height, "middle", tick.label);
    free_from = x + half_label + edge;
  }

  double whole_height = bottom + edge + (ticks.empty() ? 0 : line_height);
  if (!x_.title.empty()) {
    labels += text_at(left_ + width_ / 2, whole_height + 9, "middle title", shortened(x_.title, 44));
    whole_height += line_height;
  }
  if (!y_.title.empty()) {
    const auto room = static_cast<std::size_t>(height_ / letter_width) + 2;
    labels += tag(R"svg(g transform="rotate(-90)")svg",
                  text_at(-edge - height_ / 2, 10, "middle title", shortened(y_.title, room)));
  }
  const Html frame = Html::raw(grid.empty() ? "" : format(R"(<path class="grid" d="{}"/>)", grid));
  const Html inside = tag(
      format(R"(svg x="{:.1f}" y="{}" width="{:.1f}" height="{}")", left_, edge, width_, height_), marks_);
  return tag(format(R"(svg class="chart" role="img" viewBox="0 0 {} {}")", whole_width, whole_height),
             tag("title", description) + frame + inside +
                 Html::raw(format(R"(<path class="axis" d="{}"/>)", axis)) + labels);
}

}  // namespace bmi::output::html
