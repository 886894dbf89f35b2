#include "plan/compare/feedback.hpp"

#include <algorithm>
#include <unordered_set>

#include "discrete/scopes.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "model/lowering/cells.hpp"
#include "model/sites.hpp"
#include "plan/compare/observations.hpp"
#include "predict/steps.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using model::Site;

/// A row of a table of that many; or one element, of a vector that is in no table.
using Row = std::pair<std::size_t, std::size_t>;

class Tracer {
 public:
  Tracer(const model::Model& model, const Positions& term_of) : model_(model) {
    const model::Cells cells;
    rows_.resize(graph::index(term_of.back()) + 1);
    auto term = term_of.begin();
    for (const auto [site, element] : observations_of(model)) {
      if (const std::optional<model::Cell> cell = cells.behind(model.sites[site].value, element))
        observe(*cell, *term);
      ++term;
    }
  }

  Feedback trace() && {
    // One search serves all the sites, which may share a long chain of definitions.
    find_summaries(graph::dependents(all_arguments(), result_.leaves));
    for (const Expr node : graph::dependents(all_arguments(), result_.leaves)) readers_.insert(node);
    std::size_t first_term = 0;
    for (const Site& site : model_.sites) {
      if (!read(site, first_term)) {
        result_.entangled = &site;
        break;
      }
      if (site.role == Site::Role::observed) first_term += size_of(site.batch);
    }
    return std::move(result_);
  }

 private:
  struct CellUse {
    Row row;
    std::int32_t observer = -1;
  };

  void observe(model::Cell cell, std::int32_t term) {
    const auto [start, is_new] = first_cells_.try_emplace(cell.leaf, cells_.size());
    if (is_new) {
      result_.leaves.push_back(cell.leaf);
      const std::size_t rows = cell.leaf->shape.empty() ? 1 : cell.leaf->shape.front();
      for (std::size_t i = 0; i < cell.leaf->size; ++i)
        cells_.push_back({{rows, i / (cell.leaf->size / rows)}});
    }
    CellUse& use = cells_[start->second + cell.element];
    if (use.observer >= 0) result_.ties.emplace_back(use.observer, term);
    use.observer = term;
    rows_[term] = use.row;
  }

  /// With the summaries that have been found so far held fixed.
  std::vector<Expr> all_arguments() {
    std::vector<Expr> all;
    for (const Site& site : model_.sites) {
      for (const Expr arg : predict::arguments_of(site.distribution))
        all.push_back(result_.freeze_summaries(arg));
    }
    return all;
  }

  void find_summaries(std::vector<Expr> nodes) {
    std::erase_if(nodes, [](Expr node) {
      const bool reduces = node->op == graph::Op::sum_last || node->op == graph::Op::max_last;
      return !reduces || node->varies || node->size > 1;
    });
    for (const Expr node : nodes)
      result_.freeze_summaries.replace(node,
                                       node->graph->constant(node->shape, exec::evaluate(node)->copy()));
    const auto site = std::ranges::find_if(model_.sites, [&](const Site& own) {
      return !graph::dependents(predict::arguments_of(own.distribution), nodes).empty();
    });
    if (site != model_.sites.end()) result_.summarising = &*site;
  }

  /// False if the site is entangled.
  bool read(Site site, std::size_t first_term) {
    if (site.role == Site::Role::factor) return !result_.is_read_by({&site.log_density, 1});
    bool is_apart = true;
    model::for_each_argument(site.distribution, [&](Expr arg, std::size_t rank) {
      arg = result_.freeze_summaries(arg);
      if (!is_apart || !readers_.contains(arg)) return;
      is_apart = site.role == Site::Role::observed &&
                 tie(arg, arg->shape.size() > rank, first_term, size_of(site.batch));
    });
    return is_apart;
  }

  bool tie(Expr arg, bool is_by_member, std::size_t first_term, std::size_t members) {
    if (!scopes_) {
      std::vector<Expr> inputs;
      for (const Expr leaf : result_.leaves)
        as_inputs_.replace(leaf, inputs.emplace_back(leaf->graph->input(leaf->shape)));
      scopes_.emplace(inputs);
    }
    const Positions ids = scopes_->of(as_inputs_(arg));
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] == discrete::Scopes::wide) return false;
      const std::size_t term = first_term + i * members / ids.size();
      for (const std::int32_t cell : (*scopes_)[ids[i]]) {
        const CellUse& use = cells_[cell];
        if (use.observer < 0) continue;
        if (use.row != rows_[term] || (!is_by_member && members > 1)) return false;
        if (graph::index(use.observer) != term)
          result_.ties.emplace_back(use.observer, graph::position(term));
      }
    }
    return true;
  }

  const model::Model& model_;
  Feedback result_;
  std::vector<CellUse> cells_;  ///< One leaf after another.
  std::unordered_map<Expr, std::size_t> first_cells_;
  std::vector<Row> rows_;             ///< By term.
  std::unordered_set<Expr> readers_;  ///< The nodes that depend on an outcome.
  graph::Substitution as_inputs_;
  std::optional<discrete::Scopes> scopes_;
};

}  // namespace

Feedback trace_feedback(const model::Model& model, const Positions& term_of) {
  return Tracer(model, term_of).trace();
}

}  // namespace bmi::plan
