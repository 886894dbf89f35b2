#include "bmi/explain.hpp"
#include "output/json_writer.hpp"
#include "output/names.hpp"
#include "output/text/layout.hpp"

namespace bmi {
namespace {

using namespace output::json;
using output::Grid;
using Variable = Explanation::Variable;

constexpr Grid::Align left = Grid::Align::left;

std::string extent_of(const Variable& variable) {
  return variable.axes.empty() ? "1 value" : join(variable.axes, " × ");
}

Grid data_table(const Explanation& explanation) {
  Grid grid({{"Data", left}, {"size", left}, {"role", left}, {"from", left}, {"", left}});
  for (const Variable& variable : explanation.variables) {
    if (variable.kind != Variable::Kind::data) continue;
    std::vector<std::string> remarks;
    if (variable.levels > 0) remarks.push_back(count_of(variable.levels, "distinct label"));
    if (variable.missing > 0) remarks.push_back(format("{} missing", variable.missing));
    grid.add_row({variable.name, extent_of(variable), variable.is_observed ? "outcome" : "given",
                  variable.source.empty() ? format("line {}", variable.line) : variable.source,
                  join(remarks)});
  }
  return grid;
}

Grid prior_table(const Explanation& explanation) {
  Grid grid({{"Parameters", left}, {"size"}, {"prior", left}, {"range", left}, {"treatment", left}});
  for (const Explanation::Prior& prior : explanation.priors) {
    const std::string written = prior.distribution + (prior.derived.empty() ? "" : " = " + prior.derived);
    grid.add_row({prior.left, std::to_string(prior.size), written + (prior.is_proper ? "" : ", improper"),
                  prior.range, prior.treatment});
  }
  return grid;
}

Grid likelihood_table(const Explanation& explanation) {
  Grid grid({{"Likelihood", left}, {"size"}, {"distribution", left}});
  for (const Explanation::Statement& likelihood : explanation.likelihoods)
    grid.add_row({likelihood.left, std::to_string(likelihood.size), likelihood.distribution});
  for (const Variable& variable : explanation.variables) {
    if (variable.kind == Variable::Kind::factor) grid.add_row({variable.name, "", ""});
  }
  return grid;
}

Grid report_table(const Explanation& explanation) {
  Grid grid({{"Reports", left}, {"size", left}, {"from", left}});
  for (const Variable& variable : explanation.variables) {
    if (variable.kind == Variable::Kind::report)
      grid.add_row({variable.name, extent_of(variable), join(variable.parents)});
  }
  return grid;
}

std::string method_text(const Explanation& explanation) {
  std::string text = output::paragraph(output::title_of(explanation.method), "Method: ") +
                     output::paragraph(explanation.reason, "Why:    ");
  for (const Explanation::Refusal& refusal : explanation.refusals) {
    const Location& where = refusal.where;
    if (where.line > 0) text += output::paragraph(where.excerpt, format("        line {}: ", where.line));
  }
  return explanation.outlook.empty() ? text
                                     : text + output::paragraph(join(explanation.outlook, " "), "How:    ");
}

Grid rewrite_table(const Explanation& explanation) {
  Grid grid({{"Rewrites", left}, {"(--no-rewrite NAME switches one off)", left}});
  for (const Explanation::Rewrite& rewrite : explanation.rewrites)
    grid.add_row({rewrite.name, rewrite.effect});
  return grid;
}

std::string_view key_of(Variable::Kind kind) {
  switch (kind) {
    case Variable::Kind::data: return "data";
    case Variable::Kind::parameter: return "parameter";
    case Variable::Kind::definition: return "definition";
    case Variable::Kind::report: return "report";
    case Variable::Kind::factor: break;
  }
  return "factor";
}

std::string variable_json(const Variable& variable) {
  Object object;
  object.add("name", quote(variable.name))
      .add("kind", quote(key_of(variable.kind)))
      .add("line", std::to_string(variable.line))
      .add("observed", boolean(variable.is_observed))
      .add("axes", array(variable.axes, inline_array, quote))
      .add("parents", array(variable.parents, inline_array, quote));
  if (variable.kind == Variable::Kind::data) {
    object.add("source", text_or_null(variable.source))
        .add("levels", std::to_string(variable.levels))
        .add("missing", std::to_string(variable.missing));
  }
  return object.close();
}

Object statement_object(const Explanation::Statement& statement) {
  Object object;
  object.add("variable", quote(statement.variable))
      .add("left", quote(statement.left))
      .add("distribution", quote(statement.distribution))
      .add("line", std::to_string(statement.line))
      .add("size", std::to_string(statement.size));
  return object;
}

std::string likelihood_json(const Explanation::Statement& statement) {
  return statement_object(statement).close();
}

std::string prior_json(const Explanation::Prior& prior) {
  return statement_object(prior)
      .add("derived", text_or_null(prior.derived))
      .add("range", quote(prior.range))
      .add("lower", number(prior.lower))
      .add("upper", number(prior.upper))
      .add("proper", boolean(prior.is_proper))
      .add("treatment", quote(prior.treatment))
      .close();
}

std::string refusal_json(const Explanation::Refusal& refusal) {
  return Object()
      .add("reason", quote(refusal.reason))
      .add("line", refusal.where.line > 0 ? std::to_string(refusal.where.line) : "null")
      .close();
}

std::string rewrite_json(const Explanation::Rewrite& rewrite) {
  return Object()
      .add("name", quote(rewrite.name))
      .add("variables", array(rewrite.variables, inline_array, quote))
      .add("effect", quote(rewrite.effect))
      .close();
}

}  // namespace

std::string to_table(const Explanation& explanation, const TableOptions& options) {
  const bool colour = options.colour;
  return output::sections({data_table(explanation).text(colour), prior_table(explanation).text(colour),
                           likelihood_table(explanation).text(colour), report_table(explanation).text(colour),
                           method_text(explanation), rewrite_table(explanation).text(colour),
                           output::remarks(true, {}, explanation.notes, options)});
}

std::string to_json(const Explanation& explanation) {
  return result()
      .add("method", quote(to_string(explanation.method)))
      .add("reason", quote(explanation.reason))
      .add("refusals", array(explanation.refusals, long_array, refusal_json))
      .add("rewrites", array(explanation.rewrites, long_array, rewrite_json))
      .add("outlook", array(explanation.outlook, long_array, quote))
      .add("notes", array(explanation.notes, long_array, quote))
      .add("variables", array(explanation.variables, long_array, variable_json))
      .add("priors", array(explanation.priors, long_array, prior_json))
      .add("likelihoods", array(explanation.likelihoods, long_array, likelihood_json))
      .close();
}

}  // namespace bmi
