#include "bmi/explain.hpp"

#include <algorithm>
#include <map>

#include "base/allowance.hpp"
#include "base/format.hpp"
#include "base/lines.hpp"
#include "exec/program.hpp"
#include "model/outline.hpp"
#include "plan/backend.hpp"
#include "plan/explain/ranges.hpp"
#include "plan/options.hpp"
#include "syntax/walk.hpp"
#include "target/narrow.hpp"

namespace bmi {
namespace {

using Role = model::Site::Role;

/// Each `~` statement, by where it begins.
using DrawStatements = std::map<std::size_t, const syntax::Draw*>;

DrawStatements draw_statements(const syntax::Program& program) {
  DrawStatements statements;
  syntax::for_each_statement(program.statements, [&](const syntax::Statement& statement) {
    if (const auto* draw = std::get_if<syntax::Draw>(&statement.node))
      statements[statement.span.begin] = draw;
  });
  return statements;
}

/// Part of the model's text on one line, without its comments.
std::string on_one_line(std::string_view text) {
  std::string line;
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!is_quoted && text[i] == '#') i = std::min(text.find('\n', i), text.size() - 1);
    if (!is_quoted && std::string_view(" \t\r\n").find(text[i]) != std::string_view::npos) {
      if (!line.ends_with(' ')) line += ' ';
      continue;
    }
    is_quoted ^= text[i] == '"';
    if (text[i] == '\\' && i + 1 < text.size()) line += text[i++];
    line += text[i];
  }
  return line;
}

Explanation::Statement statement_of(const model::Site& site, const syntax::Draw& draw, const Lines& lines) {
  const auto own = std::ranges::find_if(draw.targets, [&](const syntax::Expr& target) {
    const std::string* name = syntax::target_name(target);
    return name && *name == site.name;
  });
  const syntax::Expr& left = own == draw.targets.end() ? draw.targets.front() : *own;
  return {site.name, (site.is_missing_data ? "missing " : "") + on_one_line(left.span.text()),
          on_one_line(draw.distribution.span.text()), lines.number_of(site.where)};
}

/// "beta(0.5, 0.5)", if `d` is of another family than was written and has one number for each argument.
std::string derived_from(const syntax::Expr& written, const dist::Distribution& d) {
  const auto* call = std::get_if<syntax::Call>(&written.node);
  const bool is_rule = call && (call->callee.text == "jeffreys" || call->callee.text == "maxent");
  if (!is_rule || call->callee.text == d.family->name || !d.parts.empty()) return {};
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    if (d.args[i]->varies || d.args[i]->size == 0) return {};
    const auto [least, most] = std::ranges::minmax(*exec::evaluate(d.args[i]));
    const dist::Parameter& parameter = d.family->parameters[i];
    if (least != most) return {};
    if (least != parameter.otherwise) arguments.push_back(format("{} = {:.6g}", parameter.name, least));
  }
  return format("{}({})", d.family->name, join(arguments));
}

/// An ordering of proper distributions is proper, though its total mass may not be known.
bool is_proper(const dist::Distribution& d) {
  return dist::is_normalised(d.family->name == "ordered" ? d.parts.front() : d);
}

/// What a plan does with each parameter.
class Treatments {
 public:
  explicit Treatments(const plan::Plan& chosen) : method_(chosen.method) {
    using namespace plan::rewrite;
    for (const auto& [name, variables, effect] : chosen.rewrites) {
      if (name != summing && name != conjugating && name != integrating) continue;
      for (const std::string& variable : variables)
        removed_.emplace(variable, name == summing ? "summed out" : "integrated out");
    }
  }

  std::string of(const model::Site& site) const {
    if (const auto found = removed_.find(site.name); found != removed_.end()) return found->second;
    switch (method_) {
      case Method::exact: return "exact";
      case Method::quadrature: return "by quadrature";
      case Method::laplace: return "approximated";
      case Method::map:
      case Method::mle: return "maximised";
      default: return "sampled";
    }
  }

 private:
  Method method_;
  std::map<std::string, std::string> removed_;
};

/// Lists the `~` statements. One may be many sites, where a loop went pass by pass or values are missing.
class Statements {
 public:
  Statements(const syntax::Program& program, const plan::Plan& chosen, Explanation& explanation)
      : draws_(draw_statements(program)),
        lines_(*program.source),
        treatments_(chosen),
        explanation_(explanation) {}

  void add_likelihood(const model::Site& site) {
    const auto [place, is_new] = place_of(site, explanation_.likelihoods.size());
    if (is_new) explanation_.likelihoods.push_back(statement_of(site, *draws_.at(site.where.begin), lines_));
    explanation_.likelihoods[place].size += site.value->size;
  }

  void add_prior(const model::Site& site, const dist::Support& support) {
    const plan::DescribedRange range = plan::describe_range(site.value, support);
    const auto [place, is_new] = place_of(site, explanation_.priors.size());
    if (is_new) {
      const syntax::Draw& draw = *draws_.at(site.where.begin);
      explanation_.priors.push_back(
          {statement_of(site, draw, lines_), derived_from(draw.distribution, site.distribution), range.words,
           range.lower, range.upper, site.is_missing_data || is_proper(site.distribution),
           treatments_.of(site)});
    }
    Explanation::Prior& prior = explanation_.priors[place];
    prior.size += site.value->size;
    prior.lower = std::min(prior.lower, range.lower);
    prior.upper = std::max(prior.upper, range.upper);
    if (prior.range != range.words) prior.range = "a range of each element's own";
  }

 private:
  std::pair<std::size_t, bool> place_of(const model::Site& site, std::size_t next) {
    const auto [entry, is_new] = places_.try_emplace({site.where.begin, site.role, site.name}, next);
    return {entry->second, is_new};
  }

  DrawStatements draws_;
  Lines lines_;
  Treatments treatments_;
  Explanation& explanation_;
  std::map<std::tuple<std::size_t, Role, std::string>, std::size_t> places_;
};

}  // namespace

Explanation explain(const Model& model, const Data& data, const Options& options) {
  plan::validate(options);
  const Allowance allowance(options);
  model::Outline outline = model::outline(model.program(), data.catalogue());
  const model::Model& lowered = outline.model;
  const plan::Problem problem{.model = lowered,
                              .options = options,
                              .kept = plan::kept_variables(lowered, options),
                              .deadline = plan::deadline_of(options),
                              .plans_only = true};
  const plan::Plan chosen = plan::choose(problem);
  const target::Supports supports = target::narrowed_supports(lowered);

  Explanation explanation{.variables = std::move(outline.variables),
                          .method = chosen.method,
                          .reason = chosen.reason,
                          .outlook = chosen.outlook,
                          .notes = lowered.notes};
  std::ranges::copy(supports.notes, std::back_inserter(explanation.notes));
  for (const plan::Declined& refusal : chosen.refusals)
    explanation.refusals.push_back({refusal.reason, refusal.where.locate()});
  for (const plan::Rewrite& rewrite : chosen.rewrites)
    explanation.rewrites.push_back({std::string(rewrite.name), rewrite.variables, rewrite.effect});

  Statements statements(model.program(), chosen, explanation);
  auto support = supports.of_unknowns.begin();
  for (const model::Site& site : lowered.sites) {
    if (site.role == Role::latent) statements.add_prior(site, *support++);
    if (site.role == Role::observed) statements.add_likelihood(site);
  }
  return explanation;
}

}  // namespace bmi
