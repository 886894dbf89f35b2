#include "output/html/markup.hpp"

#include <algorithm>
#include <vector>

#include "base/format.hpp"
#include "output/text/unicode.hpp"

namespace bmi::output::html {
namespace {

std::size_t decimals_of(std::string_view cell) {
  return cell.size() - std::min(cell.find_first_of(".e"), cell.size());
}

/// With blanks as wide as the point and the digits that it lacks, so that a column lines up at the point.
std::string padded(std::string cell, std::size_t decimals) {
  if (cell.empty()) return cell;
  for (std::size_t taken = decimals_of(cell); taken < decimals; ++taken)
    cell += taken == 0 ? "\u2008" : "\u2007";
  return cell;
}

}  // namespace

std::string Html::escaped(std::string_view text) {
  std::string markup;
  for (const char byte : printable(text)) {
    switch (byte) {
      case '&': markup += "&amp;"; break;
      case '<': markup += "&lt;"; break;
      case '>': markup += "&gt;"; break;
      case '"': markup += "&quot;"; break;
      default: markup += byte;
    }
  }
  return markup;
}

Html tag(std::string_view opening, const Html& content) {
  return Html::raw(format("<{}>{}</{}>", opening, content.markup(), opening.substr(0, opening.find(' '))));
}

Html list(std::span<const std::string> items) {
  Html entries;
  for (const std::string& item : items) entries += tag("li", item);
  return entries.empty() ? entries : tag("ul", entries);
}

Html caption(std::string_view prose) { return prose.empty() ? Html() : tag(R"(p class="caption")", prose); }

Html section(std::string_view title, const Html& content) {
  return content.empty() ? content : tag("section", tag("h2", title) + content) + Html::raw("\n");
}

Html table(const Grid& grid) {
  if (grid.rows().empty()) return {};
  Html head;
  std::vector<Html> rows(grid.rows().size());
  std::size_t shown = 0;
  for (std::size_t c = 0; c < grid.columns().size(); ++c) {
    const Grid::Column& column = grid.columns()[c];
    bool is_used = false;
    std::size_t decimals = 0;
    for (const Grid::Row& row : grid.rows()) {
      if (row.cells.empty()) continue;
      is_used = is_used || !row.cells[c].empty();
      if (column.align == Grid::Align::point) decimals = std::max(decimals, decimals_of(row.cells[c]));
    }
    if (!is_used || column.ink == Ink::picture) continue;
    const bool is_text = column.align == Grid::Align::left;
    head += tag(is_text ? R"(th class="text")" : "th", column.heading);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const std::vector<std::string>& cells = grid.rows()[r].cells;
      if (!cells.empty()) rows[r] += tag(is_text ? R"(td class="text")" : "td", padded(cells[c], decimals));
    }
    ++shown;
  }
  Html body;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    if (rows[r].empty())
      rows[r] = tag(format(R"(td class="remark" colspan="{}")", shown), grid.rows()[r].remark);
    body += tag("tr", rows[r]);
  }
  return tag(R"(div class="scroll")", tag("table", tag("thead", tag("tr", head)) + tag("tbody", body)));
}

Html panel(std::string_view title, std::string_view aside, const Html& chart) {
  return tag("figure", tag("figcaption", tag("b", title) + " " + tag("span", aside)) + chart) +
         Html::raw("\n");
}

Html gallery(std::string_view explanation, const Html& key, const Html& panels) {
  if (panels.empty()) return {};
  return caption(explanation) + (key.empty() ? key : tag(R"(p class="key")", key)) +
         tag(R"(div class="gallery")", panels);
}

Html key_entry(std::string_view style, std::string_view meaning) {
  const std::string_view shape = style.starts_with("dot")    ? "M11 6h0"
                                 : style.starts_with("fill") ? "M1 1h20v10H1z"
                                                             : "M1 6h20";
  const Html sample = Html::raw(format(R"(<path class="{}" d="{}"/>)", style, shape));
  return tag("span", tag(R"(svg viewBox="0 0 22 12" aria-hidden="true")", sample) + meaning);
}

}  // namespace bmi::output::html
