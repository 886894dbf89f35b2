#pragma once

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "output/text/grid.hpp"

namespace bmi::output::html {

/// Well-formed markup. Any text converts to it by being escaped, so a label cannot become anything else.
class Html {
 public:
  Html() = default;

  template <std::convertible_to<std::string_view> Text>
  Html(const Text& text) : markup_(escaped(text)) {}  // NOLINT(google-explicit-constructor)

  /// For our own markup, with nothing of the user's in it.
  static Html raw(std::string markup) {
    Html html;
    html.markup_ = std::move(markup);
    return html;
  }

  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return std::move(first += second); }

 private:
  static std::string escaped(std::string_view text);

  std::string markup_;
};

/// An element. `opening` is its name and any attributes, which are our own: `p class="note"`.
Html tag(std::string_view opening, const Html& content);

/// Each of these is nothing at all if it has nothing to hold.
Html list(std::span<const std::string> items);
Html caption(std::string_view prose);
Html section(std::string_view title, const Html& content);

/// Without the columns that are empty or are pictures.
Html table(const Grid& grid);

/// A chart with its title, and a few words beside that.
Html panel(std::string_view title, std::string_view aside, const Html& chart);

/// Panels side by side, as many as the screen has room for, under what they show.
Html gallery(std::string_view explanation, const Html& key, const Html& panels);

/// One entry of a gallery's key: a sample of a chart's `style`, and its meaning.
Html key_entry(std::string_view style, std::string_view meaning);

}  // namespace bmi::output::html
