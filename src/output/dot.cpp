#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "bmi/explain.hpp"
#include "output/text/unicode.hpp"

namespace bmi {
namespace {

using Variable = Explanation::Variable;

/// Graphviz reads backslashes and HTML entities in a label, even between quotes.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : output::printable(text)) {
    if (byte == '"' || byte == '\\') safe += '\\';
    safe += byte;
    if (byte == '&') safe += "amp;";
  }
  return safe;
}

std::string_view style_of(const Variable& variable) {
  if (variable.is_observed) return "shape=ellipse, style=filled, fillcolor=gray85";
  switch (variable.kind) {
    case Variable::Kind::data: return R"(shape=box, style="rounded,filled", fillcolor=gray95)";
    case Variable::Kind::parameter: return "shape=ellipse";
    case Variable::Kind::definition: return "shape=box";
    case Variable::Kind::report: return "shape=box, peripheries=2";
    case Variable::Kind::factor: break;
  }
  return "shape=box, style=filled, fillcolor=black, fontcolor=white";
}

/// The names of the distributions that describe each variable.
std::map<std::string, std::vector<std::string>> families_by_variable(const Explanation& explanation) {
  std::map<std::string, std::vector<std::string>> families;
  const auto add = [&](const Explanation::Statement& statement) {
    std::vector<std::string>& own = families[statement.variable.substr(0, statement.variable.find('['))];
    const std::string family = statement.distribution.substr(0, statement.distribution.find('('));
    if (std::ranges::count(own, family) == 0) own.push_back(family);
  };
  std::ranges::for_each(explanation.priors, add);
  std::ranges::for_each(explanation.likelihoods, add);
  return families;
}

}  // namespace

std::string to_dot(const Explanation& explanation) {
  const auto families = families_by_variable(explanation);
  std::map<std::string, std::string> plates;
  std::string edges;
  for (const Variable& variable : explanation.variables) {
    const std::string name = escaped(variable.name);
    const auto own = families.find(variable.name);
    const std::string label = own == families.end() ? name : name + "\\n~ " + escaped(join(own->second));
    plates[join(variable.axes, " × ")] +=
        format("{}\"{}\" [label=\"{}\", {}];\n", variable.axes.empty() ? "  " : "    ", name, label,
               style_of(variable));
    for (const std::string& parent : variable.parents)
      edges += format("  \"{}\" -> \"{}\";\n", escaped(parent), name);
  }

  std::string text = "digraph model {\n  graph [fontname=Helvetica];\n  node [fontname=Helvetica];\n";
  std::size_t count = 0;
  for (const auto& [axes, nodes] : plates) {
    text += axes.empty() ? nodes
                         : format(
                               "  subgraph cluster_{} {{\n    label=\"{}\"; labelloc=b; labeljust=r; "
                               "style=rounded; color=gray50;\n{}  }}\n",
                               ++count, escaped(axes), nodes);
  }
  return text + edges + "}\n";
}

}  // namespace bmi
