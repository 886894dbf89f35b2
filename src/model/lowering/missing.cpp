#include "model/lowering/missing.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "model/label_key.hpp"
#include "model/lowering/draws.hpp"
#include "model/lowering/outcome_names.hpp"
#include "model/positions.hpp"
#include "model/sites.hpp"

namespace bmi::model {
namespace {

/// The members of an observed site's batch, by how much of the outcome is there.
struct Presence {
  Positions present;
  Positions partly;
  Positions absent;
};

Presence presence_in(Cells& cells, const Site& site) {
  const Positions& missing = cells.missing_in(site.value);
  const std::size_t members = size_of(site.batch);
  const std::size_t width = site.value->size / members;
  Presence presence;
  for (std::size_t member = 0; member < members; ++member) {
    const std::size_t count = missing.empty()
                                  ? 0
                                  : std::ranges::count_if(std::span(missing).subspan(member * width, width),
                                                          [](std::int32_t cell) { return cell >= 0; });
    (count == 0       ? presence.present
     : count == width ? presence.absent
                      : presence.partly)
        .push_back(static_cast<std::int32_t>(member));
  }
  return presence;
}

/// A missing cell that something cannot do without.
struct Need {
  Cell cell;
  Span where;
};

std::optional<Need> need_of(Cells& cells, Expr x, Span where, const std::vector<bool>& is_dropped = {}) {
  const Positions& missing = cells.missing_in(x);
  for (std::size_t i = 0; i < missing.size(); ++i) {
    if (missing[i] >= 0 && (is_dropped.empty() || !is_dropped[i / (missing.size() / is_dropped.size())]))
      return Need{cells.missing_cell(missing[i]), where};
  }
  return {};
}

std::optional<Need> need_of(Cells& cells, Site site) {
  if (site.role == Site::Role::factor) return need_of(cells, site.log_density, site.where);
  std::vector<bool> is_dropped(size_of(site.batch));
  std::optional<Need> need;
  if (site.role == Site::Role::observed) {
    for (const std::int32_t member : presence_in(cells, site).absent) is_dropped[member] = true;
    if (std::ranges::count(is_dropped, false) == 0) return {};
    need = need_of(cells, site.value, site.where, is_dropped);
  }
  for_each_argument(site.distribution, [&](Expr& arg, std::size_t rank) {
    if (!need)
      need = need_of(cells, arg, site.where, arg->shape.size() > rank ? is_dropped : std::vector<bool>());
  });
  return need;
}

std::optional<Need> first_need(Context& context) {
  for (const Site& site : context.model.sites) {
    if (const std::optional<Need> need = need_of(context.cells, site)) return need;
  }
  for (const Variable& variable : context.model.variables) {
    if (const std::optional<Need> need = need_of(context.cells, variable.value, variable.where)) return need;
  }
  return {};
}

/// The leaf through which a distribution would observe a column.
Expr described_leaf(const Context& context, Expr column) {
  const auto found = context.categories.find(column);
  return found == context.categories.end() ? column : found->second.leaf;
}

bool observes(const Site& site, Expr leaf) {
  return site.role == Site::Role::observed && View::of(site.value).base == leaf;
}

/// The first site that gives a distribution to a column or, failing that, to a function of it such as its
/// log.
const Site* first_to_describe(Context& context, Expr column) {
  const std::vector<Site>& sites = context.model.sites;
  const Expr leaf = described_leaf(context, column);
  auto found = std::ranges::find_if(sites, [&](const Site& site) { return observes(site, leaf); });
  if (found != sites.end()) return &*found;
  found = std::ranges::find_if(sites, [&](const Site& site) {
    if (site.role != Site::Role::observed || site.value->size != size_of(site.batch)) return false;
    return View::of(site.value).base->op == graph::Op::elementwise &&
           std::ranges::any_of(context.cells.missing_in(site.value), [&](std::int32_t cell) {
             return cell >= 0 && context.cells.missing_cell(cell).leaf == column;
           });
  });
  return found == sites.end() ? nullptr : &*found;
}

/// What the elements of the array that `site` observes are called.
OutcomeNames names_in_array(const Context& context, Site site) {
  site.value = View::of(site.value).base;
  if (site.value->op != graph::Op::data) return name_outcomes(context, site);
  Variable whole{.name = context.cells.origin(site.value).name};
  for (const Axis& axis : context.symbols.at(whole.name).value.axes) whole.axes.push_back(axis.labels());
  return {{{whole, {}}}, Positions(site.value->size), graph::tabulate(site.value->size, std::identity{})};
}

/// Turns the missing elements of the array that `giver` observes, which is `column` or a function of it, into
/// parameters wherever a site gives them a distribution.
class Imputation {
 public:
  Imputation(Context& context, Expr column, const Site& giver)
      : context_(context),
        column_(column),
        array_(View::of(giver.value).base),
        names_(names_in_array(context, giver)),
        parts_{array_},
        source_(graph::tabulate(array_->size, std::identity{})),
        total_(array_->size) {}

  void run(Span where) {
    std::vector<Site> sites;
    std::vector<std::size_t> partly_missing;
    for (const Site& site : context_.model.sites) {
      if (!observes(site, array_) || context_.cells.missing_in(site.value).empty()) {
        sites.push_back(site);
        continue;
      }
      const Presence presence = presence_in(context_.cells, site);
      if (!presence.present.empty()) sites.push_back(restrict_to(site, presence.present));
      if (!presence.absent.empty())
        sites.push_back(as_prior(restrict_to(site, presence.absent), missing_cells(site, presence.absent)));
      if (presence.partly.empty()) continue;
      const Site partly = restrict_to(site, presence.partly);
      sites.push_back(flat_prior(partly, missing_cells(site, presence.partly)));
      partly_missing.push_back(sites.size());
      sites.push_back(partly);
    }

    const Expr filled = graph::gather(graph::concat(parts_), source_, array_->shape);
    graph::Substitution fill;
    fill.replace(array_, filled);
    Expr shown = filled;
    if (column_ != array_ && array_->op == graph::Op::data) {
      const Categories& categories = context_.categories.at(column_);
      const Expr labels = graph::reshape(graph::lookup(categories.written, filled - 1), column_->shape);
      fill.replace(column_, labels);
      if (categories.are_numbers) shown = labels;
    }
    for (Site& site : sites) substitute(site, fill);
    for (const std::size_t site : partly_missing) sites[site].value = fill(sites[site].value);
    context_.model.sites = std::move(sites);
    for (Variable& variable : context_.model.variables) variable.value = fill(variable.value);
    add_variable(shown, where);
  }

 private:
  /// A new parameter for these cells of the array.
  Expr stand_for(const Positions& cells, Shape shape, graph::Range range) {
    for (const std::int32_t cell : cells) source_[cell] = static_cast<std::int32_t>(total_++);
    parts_.push_back(array_->graph->input(std::move(shape), range));
    return parts_.back();
  }

  Positions missing_cells(const Site& site, const Positions& members) const {
    const Positions& missing = context_.cells.missing_in(site.value);
    const View view = View::of(site.value);
    Positions cells;
    for (const std::int32_t element : row_positions(members, site.value->size / size_of(site.batch))) {
      if (missing[element] >= 0) cells.push_back(graph::position(view[element]));
    }
    return cells;
  }

  const std::string& name() const { return names_.variable(0).name; }

  Site as_prior(Site site, const Positions& cells) {
    site.value =
        stand_for(cells, site.value->shape, parameter_range(*array_->graph, site.distribution, site.where));
    site.role = Site::Role::latent;
    site.name = name();
    site.is_missing_data = true;
    return site;
  }

  /// The missing elements of a multivariate outcome get all their density from the site that observes the
  /// rest.
  Site flat_prior(const Site& site, const Positions& cells) {
    graph::Graph& graph = *array_->graph;
    if (dist::support(graph, site.distribution).kind != dist::Support::Kind::real_vector) {
      context_.cells.fail_missing(
          {array_, static_cast<std::size_t>(cells[0])}, site.where,
          format("an outcome of {} must be there whole, or missing whole", site.distribution.family->name));
    }
    dist::Distribution flat{dist::families_named("flat")[0]};
    for (const dist::Parameter& bound : flat.family->parameters)
      flat.args.push_back(graph.constant(*bound.otherwise));
    return {.role = Site::Role::latent,
            .name = name(),
            .where = site.where,
            .batch = {cells.size()},
            .value = stand_for(cells, {cells.size()}, {}),
            .distribution = flat,
            .is_missing_data = true};
  }

  void add_variable(Expr filled, Span where) {
    const Variable& whole = names_.variable(0);
    Positions inferred;
    std::vector<std::string> labels;
    for (std::size_t cell = 0; cell < source_.size(); ++cell) {
      if (std::cmp_equal(source_[cell], cell)) continue;
      inferred.push_back(static_cast<std::int32_t>(cell));
      labels.push_back(join(whole.index(names_.place_of[cell]), ","));
    }
    const std::size_t count = inferred.size();
    Variable variable{
        name(),
        where,
        false,
        {},
        graph::gather(filled, std::move(inferred), whole.axes.empty() ? Shape{} : Shape{count})};
    if (!whole.axes.empty())
      variable.axes = {{count, std::make_shared<const std::vector<std::string>>(std::move(labels))}};
    auto& variables = context_.model.variables;
    variables.insert(std::ranges::find(variables, true, &Variable::is_report), std::move(variable));
    context_.model.notes.push_back(format("{} of {} missing, and inferred{}.", count_of(count, "value"),
                                          name() + (count == 1 ? " is" : " are"), key_to_labels()));
  }

  std::string key_to_labels() const {
    const auto labels = context_.category_labels.find(array_);
    const bool is_text = labels != context_.category_labels.end() && !labels->second->are_numbers();
    return is_text ? ": " + key_to(labels->second->names()) : "";
  }

  Context& context_;
  Expr column_;
  Expr array_;
  OutcomeNames names_;
  std::vector<Expr> parts_;
  Positions source_;  ///< Where each cell is among the elements of `parts_`.
  std::size_t total_;
};

[[noreturn]] void fail_needed(const Context& context, const Need& need) {
  const std::string& name = context.cells.origin(need.cell.leaf).name;
  const auto symbol = context.symbols.find(name);
  const bool is_text = symbol != context.symbols.end() && symbol->second.value.levels;
  context.cells.fail_missing(
      need.cell, need.where,
      "fill it in or remove its row; or, to infer it, first give the column itself a distribution, as in " +
          (is_text ? format("{0} ~ categorical(p), with p ~ dirichlet(ones(levels({0})))", name)
                   : format("{} ~ normal(…)", name)));
}

void drop_missing_outcomes(Context& context) {
  for (Site& site : context.model.sites) {
    if (site.role != Site::Role::observed || context.cells.missing_in(site.value).empty()) continue;
    const Presence presence = presence_in(context.cells, site);
    context.model.notes.push_back(format("{} of the {} of {} {} missing, and integrated out.",
                                         presence.absent.size(), count_of(size_of(site.batch), "outcome"),
                                         site.name, presence.absent.size() == 1 ? "is" : "are"));
    site = restrict_to(site, presence.present);
  }
}

}  // namespace

void refuse_missing(Context& context, Expr x, Span where) {
  if (const std::optional<Need> need = need_of(context.cells, x, where)) fail_needed(context, *need);
}

bool will_be_inferred(const Scope& at, Expr x) {
  Context& context = at.context;
  if (x->varies || context.cells.missing_in(x).empty()) return false;
  const Expr leaf =
      described_leaf(context, context.cells.missing_cell(std::ranges::max(context.cells.missing_in(x))).leaf);
  const auto first = context.first_observed.find(context.cells.origin(leaf).name);
  if (first != context.first_observed.end() && first->second == at.statement && at.locals) return true;
  return std::ranges::any_of(context.model.sites, [&](const Site& site) { return observes(site, leaf); });
}

void resolve_missing(Context& context) {
  if (!context.cells.any_missing()) return;
  std::vector<Expr> inferred;
  while (const std::optional<Need> need = first_need(context)) {
    const Expr leaf = need->cell.leaf;
    const Site* giver = first_to_describe(context, leaf);
    if (!giver || std::ranges::count(inferred, leaf) > 0 || giver->where.begin > need->where.begin)
      fail_needed(context, *need);
    Imputation(context, leaf, *giver).run(giver->where);
    inferred.push_back(leaf);
  }
  drop_missing_outcomes(context);
}

}  // namespace bmi::model
