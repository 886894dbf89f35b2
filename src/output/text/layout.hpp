#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/format.hpp"
#include "bmi/output.hpp"
#include "output/text/grid.hpp"

// What the tables of every command share.

namespace bmi::output {

inline constexpr std::size_t longest_array = 20;  // A longer one shows only its head and tail.
inline constexpr std::size_t array_head = 8;
inline constexpr std::size_t array_tail = 2;

inline std::string_view variable_of(std::string_view name) { return name.substr(0, name.find('[')); }

/// Calls `add_rows` on each element but those in the middle of a long array, for which `grid` gets a remark.
template <typename Element, typename AddRows>
void add_shortened(Grid& grid, const std::vector<const Element*>& elements, const TableOptions& options,
                   const AddRows& add_rows) {
  for (auto first = elements.begin(); first != elements.end();) {
    const std::string_view variable = variable_of((*first)->name);
    const auto last = std::find_if(first, elements.end(),
                                   [&](const Element* next) { return variable_of(next->name) != variable; });
    const auto size = static_cast<std::size_t>(last - first);
    if (size > longest_array && !options.all) {
      std::for_each_n(first, array_head, add_rows);
      grid.add_remark(
          format("  … {} more of {}; --all shows them", size - array_head - array_tail, variable));
      first = last - array_tail;
    }
    std::for_each(first, last, add_rows);
    first = last;
  }
}

template <typename Element, typename Predicate>
std::vector<const Element*> those(const std::vector<Element>& elements, const Predicate& wanted) {
  std::vector<const Element*> chosen;
  for (const Element& element : elements) {
    if (wanted(element)) chosen.push_back(&element);
  }
  return chosen;
}

/// The parts that are not empty, with a blank line between them.
std::string sections(std::vector<std::string> parts);

using Sentences = std::span<const std::string>;

std::string paragraphs(Sentences items, std::string_view label, Ink ink = Ink::plain, bool colour = false);

/// What a reader must know before looking at any figure: that it is not `trusted`, and why. Else nothing.
std::string distrust(bool trusted, Sentences warnings, const TableOptions& options);

/// What follows the figures: the warnings, unless `distrust` has given them, and the notes.
std::string remarks(bool trusted, Sentences warnings, Sentences notes, const TableOptions& options);

}  // namespace bmi::output
