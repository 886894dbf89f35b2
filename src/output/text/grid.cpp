#include "output/text/grid.hpp"

#include <algorithm>
#include <utility>

#include "output/text/unicode.hpp"

namespace bmi::output {
namespace {

constexpr std::size_t gutter = 2;
constexpr std::size_t prose_width = 100;
/// A wider cell pushes its own row out of line, so that one long label does not stretch all the others.
constexpr std::size_t widest_aligned = 60;

/// The columns that cells take on each side of the point where they line up.
struct Extent {
  std::size_t before = 0;
  std::size_t after = 0;
};

Extent extent_of(std::string_view cell, Grid::Align align) {
  if (align == Grid::Align::left) return {0, width_of(cell)};
  const std::size_t point = std::min(cell.find_first_of(".e"), cell.size());
  return {point, cell.size() - point};
}

void pad(std::string& line, std::size_t width, std::size_t taken) {
  if (taken < width) line.append(width - taken, ' ');
}

void end_line(std::string& text) {
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
}

}  // namespace

void Grid::add_row(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back({.cells = std::move(cells)});
}

void Grid::add_remark(std::string_view remark) { rows_.push_back({.remark = printable(remark)}); }

std::string Grid::text(bool colour) const {
  if (rows_.empty()) return {};
  std::vector<std::string> lines(rows_.size());
  std::string text;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const auto& [heading, align, ink] = columns_[c];
    Extent all;
    for (const Row& row : rows_) {
      if (row.cells.empty()) continue;
      const Extent one = extent_of(row.cells[c], align);
      all = {std::max(all.before, one.before), std::max(all.after, std::min(one.after, widest_aligned))};
    }
    if (all.before + all.after == 0) continue;

    const std::size_t heading_width = width_of(heading);
    const std::size_t width = std::max(all.before + all.after, heading_width);
    const std::size_t before = align == Align::point ? width - all.after : 0;
    const auto place = [&](std::string& line, std::string_view cell, std::size_t left, Extent one, Ink in) {
      pad(line, left, one.before);
      line += inked(cell, in, colour);
      pad(line, width - left, one.after);
      line.append(gutter, ' ');
    };
    if (align == Align::point) {
      place(text, heading, width, {heading_width, 0}, Ink::heading);
    } else {
      place(text, heading, 0, {0, heading_width}, Ink::heading);
    }
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      if (rows_[r].cells.empty()) continue;
      place(lines[r], rows_[r].cells[c], before, extent_of(rows_[r].cells[c], align), ink);
    }
  }
  end_line(text);
  for (std::size_t r = 0; r < rows_.size(); ++r) {
    text += rows_[r].cells.empty() ? inked(rows_[r].remark, Ink::faint, colour) : lines[r];
    end_line(text);
  }
  return text;
}

std::string paragraph(std::string_view prose, std::string_view label, Ink ink, bool colour) {
  const std::string shown = printable(prose);
  const std::size_t margin = width_of(label);
  std::string text = inked(label, ink, colour);
  std::size_t used = margin;
  for (std::size_t start = 0; start < shown.size();) {
    const std::size_t stop = std::min(shown.find(' ', start), shown.size());
    const std::string_view word = std::string_view(shown).substr(start, stop - start);
    const std::size_t width = width_of(word);
    if (used > margin && used + width > prose_width) {
      end_line(text);
      text.append(margin, ' ');
      used = margin;
    }
    text.append(word) += ' ';
    used += width + 1;
    start = stop + 1;
  }
  end_line(text);
  return text;
}

}  // namespace bmi::output
