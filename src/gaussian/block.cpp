#include "gaussian/block.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "exact/blocks/least_squares.hpp"
#include "exact/reasons.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::gaussian {
namespace {

/// When the candidates do not make one block, so many at most are tried one by one.
constexpr std::size_t most_sites_tried = 32;

using Sites = std::set<const Site*>;

class Search {
 public:
  Search(const model::Model& model, std::size_t max_entries) : max_entries_(max_entries) {
    std::unordered_map<Expr, const Site*> owners;
    for (const Site& site : model.sites) {
      if (site.role != Site::Role::latent) continue;
      owners[site.value] = &site;
      users_[&site].insert(&site);
      const bool is_normal = site.distribution.family->name != "lognormal" && as_normal(site);
      if (site.value->size > 0 && (is_normal || is_flat(site))) candidates_.insert(&site);
    }
    for (const Site& site : model.sites) note_uses(site, owners);
    // A parameter goes only with all that depend on it, whose priors would otherwise lose their form.
    const auto has_child_that_stays = [&](const Site* site) {
      return std::ranges::any_of(users_.at(site), [&](const Site* user) {
        return user->role == Site::Role::latent && !candidates_.contains(user);
      });
    };
    while (std::erase_if(candidates_, has_child_that_stays) > 0) continue;
  }

  std::vector<Block> blocks() const {
    std::vector<const Site*> order(candidates_.rbegin(), candidates_.rend());
    std::ranges::stable_sort(order, std::greater(), [](const Site* site) { return site->value->size; });
    order.resize(std::min(order.size(), most_sites_tried));

    std::optional<Block> largest = candidates_.empty() ? std::nullopt : block_of(candidates_);
    const bool takes_all = largest.has_value();
    std::optional<Block> first;
    Sites chosen;
    for (const Site* site : order) {
      if (chosen.contains(site)) continue;
      Sites more = with_descendants(chosen, site);
      if (more == candidates_) continue;
      std::optional<Block> block = block_of(more);
      if (!block) continue;
      chosen = std::move(more);
      if (!first) first = block;
      if (takes_all) break;
      largest = std::move(block);
    }
    if (!largest) return {};
    if (!first || first->parameters == largest->parameters) return {*largest};
    return {*largest, *first};
  }

 private:
  /// Rules out the parameters that `site` uses other than in the mean or outcome of a normal.
  void note_uses(const Site& site, const std::unordered_map<Expr, const Site*>& owners) {
    const std::optional<NormalSite> normal = as_normal(site);
    std::vector<Expr> roots = site.distribution.args;
    roots.push_back(site.log_density);
    const bool is_usable = normal && !has_whole_input(site.log_density);
    for (const Expr node : graph::topological_order(roots)) {
      if (node->op != graph::Op::input) continue;
      users_[owners.at(node)].insert(&site);
      if (!is_usable && !(is_flat(site) && node == site.value)) candidates_.erase(owners.at(node));
    }
    if (!normal) return;
    for (const Expr input : graph::inputs_of(normal->scale)) candidates_.erase(owners.at(input));
  }

  Sites with_descendants(Sites sites, const Site* site) const {
    for (std::vector<const Site*> pending{site}; !pending.empty();) {
      const Site* next = pending.back();
      pending.pop_back();
      if (next->role != Site::Role::latent || !sites.insert(next).second) continue;
      pending.insert(pending.end(), users_.at(next).begin(), users_.at(next).end());
    }
    return sites;
  }

  std::optional<Block> block_of(const Sites& parameters) const {
    Block block{.parameters = {parameters.begin(), parameters.end()}};
    const std::vector<Expr> inputs = block.inputs();
    const bool has_flat = std::ranges::any_of(parameters, [](const Site* site) { return is_flat(*site); });
    Sites users;
    for (const Site* site : parameters) users.insert(users_.at(site).begin(), users_.at(site).end());
    for (const Site* site : users) {
      if (is_flat(*site)) continue;
      const NormalSite normal = as_normal(*site).value();
      std::optional<graph::Affine> residual =
          graph::affine_form(normal.outcome - normal.mean, inputs, max_entries_);
      // Whether the data pin down a flat parameter must not depend on the others.
      if (!residual || (has_flat && residual->coefficients->varies)) return {};
      block.terms.push_back({site, normal, std::move(*residual)});
    }
    return block;
  }

  std::size_t max_entries_;
  Sites candidates_;
  std::unordered_map<const Site*, Sites> users_;  ///< The sites that mention a parameter, with its own.
};

}  // namespace

std::vector<Expr> Block::inputs() const {
  std::vector<Expr> values;
  for (const Site* site : parameters) values.push_back(site->value);
  return values;
}

std::size_t Block::size() const {
  std::size_t count = 0;
  for (const Site* site : parameters) count += site->value->size;
  return count;
}

std::vector<Block> find_blocks(const model::Model& model, std::size_t max_entries) {
  return Search(model, max_entries).blocks();
}

// Scales cannot change the rank, so they are left out.
bool is_pinned_down(const Block& block) {
  const auto flat = std::ranges::find_if(block.parameters, [](const Site* site) { return is_flat(*site); });
  if (flat == block.parameters.end()) return true;

  exact::LinearRows rows;
  std::vector<exact::Entry> entries;
  for (const Block::Term& term : block.terms) {
    const graph::Affine& form = term.residual;
    const Values coefficients = exec::evaluate(form.coefficients);
    for (std::size_t k = 0; k < form.rows.size(); ++k) {
      if ((*coefficients)[k] != 0) entries.push_back({graph::index(form.columns[k]), (*coefficients)[k]});
      if (entries.empty() || (k + 1 < form.rows.size() && form.rows[k + 1] == form.rows[k])) continue;
      rows.add(0, entries);
      entries.clear();
    }
  }
  const auto solved = exact::LeastSquares::solve(rows, std::vector<double>(rows.size(), 1), block.size());
  if (!solved || !solved->undetermined()) return solved.has_value();

  // Rows in tiny units can be lost beside the others, so a refusal needs them to agree at equal lengths too.
  std::vector<double> weights(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const exact::Entry& entry : rows.entries(row)) weights[row] += entry.coefficient * entry.coefficient;
    weights[row] = 1 / weights[row];
  }
  const auto evened = exact::LeastSquares::solve(rows, weights, block.size());
  if (!evened || !evened->undetermined()) return false;

  auto owner = block.parameters.begin();
  for (std::size_t column = *solved->undetermined(); column >= (*owner)->value->size; ++owner)
    column -= (*owner)->value->size;
  exact::fail_not_pinned_down(is_flat(**owner) ? **owner : **flat);
}

}  // namespace bmi::gaussian
