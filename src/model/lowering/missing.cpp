#include "model/lowering/missing.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "model/lowering/draws.hpp"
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

/// Turns the missing cells of one data leaf into parameters, wherever a site gives them a distribution.
class Imputation {
 public:
  Imputation(Context& context, Expr column)
      : context_(context),
        column_(column),
        leaf_(described_leaf(context, column)),
        parts_{leaf_},
        source_(leaf_->size),
        total_(leaf_->size) {
    std::iota(source_.begin(), source_.end(), 0);
  }

  bool gives_distribution(const Site& site) const { return observes(site, leaf_); }

  void run(Span where) {
    std::vector<Site> sites;
    std::vector<std::size_t> partly_missing;
    for (const Site& site : context_.model.sites) {
      if (!gives_distribution(site) || context_.cells.missing_in(site.value).empty()) {
        sites.push_back(site);
        continue;
      }
      const Presence presence = presence_in(context_.cells, site);
      if (!presence.present.empty()) sites.push_back(restrict_to(site, presence.present));
      if (!presence.absent.empty()) sites.push_back(as_prior(restrict_to(site, presence.absent)));
      if (presence.partly.empty()) continue;
      const Site partly = restrict_to(site, presence.partly);
      sites.push_back(flat_prior(partly));
      partly_missing.push_back(sites.size());
      sites.push_back(partly);
    }

    const Expr filled = graph::gather(graph::concat(parts_), source_, leaf_->shape);
    graph::Substitution fill;
    fill.replace(leaf_, filled);
    Expr shown = filled;
    if (column_ != leaf_) {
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
  /// A new parameter for these cells of the leaf.
  Expr stand_for(const Positions& cells, Shape shape, graph::Range range) {
    for (const std::int32_t cell : cells) source_[cell] = static_cast<std::int32_t>(total_++);
    parts_.push_back(leaf_->graph->input(std::move(shape), range));
    return parts_.back();
  }

  Positions missing_cells(const Site& site) const {
    Positions cells;
    for (const std::int32_t cell : context_.cells.missing_in(site.value)) {
      if (cell >= 0) cells.push_back(static_cast<std::int32_t>(context_.cells.missing_cell(cell).element));
    }
    return cells;
  }

  const std::string& name() const { return context_.cells.origin(leaf_).name; }

  Site as_prior(Site site) {
    site.value = stand_for(missing_cells(site), site.value->shape,
                           parameter_range(*leaf_->graph, site.distribution, site.where));
    site.role = Site::Role::latent;
    site.name = name();
    site.is_missing_data = true;
    return site;
  }

  /// The missing elements of a multivariate outcome get all their density from the site that observes the
  /// rest.
  Site flat_prior(const Site& site) {
    graph::Graph& graph = *leaf_->graph;
    const Positions cells = missing_cells(site);
    if (dist::support(graph, site.distribution).kind != dist::Support::Kind::real_vector) {
      context_.cells.fail_missing(
          {leaf_, static_cast<std::size_t>(cells[0])}, site.where,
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
    Variable whole{.name = name()};
    for (const Axis& axis : context_.symbols.at(name()).value.axes) whole.axes.push_back(axis.labels());
    Positions inferred;
    std::vector<std::string> labels;
    for (std::size_t cell = 0; cell < source_.size(); ++cell) {
      if (std::cmp_equal(source_[cell], cell)) continue;
      inferred.push_back(static_cast<std::int32_t>(cell));
      labels.push_back(join(whole.index(cell), ","));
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
    context_.model.notes.push_back(format("{} of {} missing, and inferred.", count_of(count, "value"),
                                          name() + (count == 1 ? " is" : " are")));
  }

  Context& context_;
  Expr column_;
  Expr leaf_;
  std::vector<Expr> parts_;
  Positions source_;  ///< Where each cell is among the elements of `parts_`.
  std::size_t total_;
};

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
    Imputation imputation(context, leaf);
    const auto giver = std::ranges::find_if(
        context.model.sites, [&](const Site& site) { return imputation.gives_distribution(site); });
    const bool is_given = giver != context.model.sites.end() && std::ranges::count(inferred, leaf) == 0;
    if (!is_given || giver->where.begin > need->where.begin) {
      context.cells.fail_missing(need->cell, need->where,
                                 format("fill it in or remove its row; or, to infer it, first give it a "
                                        "distribution, as in {} ~ normal(…)",
                                        context.cells.origin(leaf).name));
    }
    imputation.run(giver->where);
    inferred.push_back(leaf);
  }
  drop_missing_outcomes(context);
}

}  // namespace bmi::model
