#include "output/text/layout.hpp"

namespace bmi::output {

std::string paragraphs(Sentences items, std::string_view label, Ink ink, bool colour) {
  std::string text;
  for (const std::string& item : items) text += paragraph(item, label, ink, colour);
  return text;
}

std::string sections(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, "\n");
}

std::string distrust(bool trusted, Sentences warnings, const TableOptions& options) {
  if (trusted) return {};
  return inked("DO NOT TRUST THIS RESULT.", Ink::alarm, options.colour) + "\n" +
         paragraphs(warnings, "  - ", Ink::alarm, options.colour);
}

std::string remarks(bool trusted, Sentences warnings, Sentences notes, const TableOptions& options) {
  return sections({trusted ? paragraphs(warnings, "Warning: ", Ink::caution, options.colour) : "",
                   paragraphs(notes, "Note: ", Ink::heading, options.colour)});
}

}  // namespace bmi::output
