#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output/histogram.hpp"
#include "output/html/markup.hpp"

namespace bmi::output::html {

struct Point {
  double x = 0;
  double y = 0;
};

struct Tick {
  double value = 0;
  std::string label;
};

struct Axis {
  enum class Kind {
    linear,
    whole,        ///< Its ticks are at whole numbers.
    logarithmic,  ///< Its window is positive.
    named,        ///< It has only the ticks in `names`, if any.
  };
  Window window;
  Kind kind = Kind::linear;
  std::string title;
  std::vector<Tick> names;
};

/// The least window that holds the finite `values` with a margin. It always has some width.
Window window_around(std::span<const double> values, double margin = 0.05);

/// A vertical axis with a row for each label, the first at the top. Row i is at -i.
Axis rows_named(std::span<const std::string> labels);

/// An SVG drawing with two axes. Each mark has a `style` of the style sheet. What lies outside the axes is
/// cut off, and a point that is NaN is left out.
class Chart {
 public:
  /// `height` is that between the axes, in units of which the whole drawing is 320 wide.
  Chart(Axis x, Axis y, double height = 120);

  void line(std::span<const Point> points, std::string_view style);
  void polygon(std::span<const Point> points, std::string_view style);
  void dots(std::span<const Point> points, std::string_view style);

  /// `ends` holds two points for each: the ends of a segment, or the opposite corners of a box.
  void segments(std::span<const Point> ends, std::string_view style);
  void boxes(std::span<const Point> ends, std::string_view style);

  /// A line across the whole chart.
  void rule_at_x(double x);
  void rule_at_y(double y);

  /// The `description` is for a reader who cannot see it.
  Html svg(std::string_view description) const;

 private:
  double across(double x) const;
  double down(double y) const;
  std::string place(Point point) const;
  std::string path_through(std::span<const Point> points) const;
  void add(const std::string& path, std::string_view style);

  Axis x_;
  Axis y_;
  std::vector<Tick> y_ticks_;
  double left_;
  double width_;
  double height_;
  Html marks_;
};

}  // namespace bmi::output::html
