#include "target/target.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "graph/ops.hpp"
#include "graph/scan.hpp"
#include "target/edges.hpp"
#include "target/narrow.hpp"
#include "target/whole.hpp"

namespace bmi::target {

Target::Target(const model::Model& model, bool centre_hierarchies, const model::Model* stated,
               std::span<const model::Site* const> as_written)
    : model_(model) {
  Supports supports = narrowed_supports(stated ? *stated : model);
  const std::vector<Expr> unknowns = (stated ? *stated : model).unknowns();
  auto unknown = unknowns.begin();
  notes_ = std::move(supports.notes);
  for (const model::Site& site : model.sites) {
    if (site.role != model::Site::Role::latent) continue;
    unknown = std::find(unknown, unknowns.end(), site.value);
    add_block(site, supports.of_unknowns[unknown - unknowns.begin()],
              centre_hierarchies && std::ranges::count(as_written, &site) == 0);
  }

  std::vector<Expr> definitions;
  std::vector<std::string> centred;
  for (const Block& block : blocks_) {
    definitions.push_back(block.transform.value);
    const std::string& name = block.site->name;
    if (block.centring && std::ranges::find(centred, name) == centred.end()) centred.push_back(name);
  }
  if (!centred.empty()) {
    notes_.push_back(
        format("The rewrite 'centring' chose how far to centre each element of {}.", join(centred)));
  }
  in_coordinates_ = substitution(definitions);
  Total density = log_density(in_coordinates_);
  if (const Expr has_left = leaves_support(model, stated ? *stated : model)) {
    const Expr is_undefined = not_equal(density.value, density.value);
    density.value =
        select(logical_and(in_coordinates_(has_left), is_undefined), -graph::infinity, density.value);
  }
  programs_ = std::make_shared<DensityPrograms>(density, inputs(), blocks_.size());
}

void Target::add_block(const model::Site& site, const dist::Support& support, bool may_centre) {
  Block block{.site = &site,
              .support = support,
              .centring = may_centre ? centring_for(site, support) : std::nullopt,
              .first_value = value_count_,
              .first_coordinate = dimension_,
              .first_setting = settings_.size()};
  if (site.value->range.whole) {
    block.transform = whole_transform(site.value);
    std::ranges::copy(whole_bounds(site, support, dimension_), std::back_inserter(whole_));
  } else {
    block.transform = block.centring ? block.centring->transform : transform_for(site.value, support);
  }
  value_count_ += site.value->size;
  dimension_ += block.transform.coordinates->size;
  if (block.centring) settings_.resize(settings_.size() + 2 * site.value->size + 1);
  block_numbers_.emplace(site.value, blocks_.size());
  blocks_.push_back(block);
}

const Block* Target::block_of(Expr unknown) const {
  const auto found = block_numbers_.find(unknown);
  return found == block_numbers_.end() ? nullptr : &blocks_[found->second];
}

void Target::set_settings(Point settings) {
  ensure(settings.size() == settings_.size(), "new settings replace all the old ones");
  settings_ = std::move(settings);
}

Total Target::log_density(graph::Substitution& substitution) const {
  return total(*model_.graph, terms(substitution));
}

std::vector<Expr> Target::terms(graph::Substitution& substitution) const {
  std::vector<Expr> terms;
  for (const Block& block : blocks_) {
    terms.push_back(substitution(block.centring ? block.centring->prior : block.site->log_density));
    terms.push_back(substitution(block.transform.log_jacobian));
  }
  for (const model::Site& site : model_.sites) {
    if (site.role != model::Site::Role::latent) terms.push_back(substitution(site.log_density));
  }
  return terms;
}

graph::Substitution Target::substitution(std::span<const Expr> definitions) const {
  const std::vector<Expr> unknowns = model_.unknowns();
  const std::vector<Expr> values = graph::resolve(unknowns, definitions);
  graph::Substitution result;
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    // Factoring a matrix that was built from its factor would cost time, and digits when it is nearly
    // singular.
    if (const Expr factor = blocks_[i].transform.cholesky) result.replace(cholesky(unknowns[i]), factor);
    result.replace(unknowns[i], values[i]);
  }
  return result;
}

std::vector<Expr> Target::inputs() const {
  std::vector<Expr> result;
  for (const Block& block : blocks_) result.push_back(block.transform.coordinates);
  for (const Block& block : blocks_) {
    if (block.centring)
      result.insert(result.end(),
                    {block.centring->precision, block.centring->estimate, block.centring->is_relative});
  }
  return result;
}

exec::Program Target::compile(std::span<const Expr> outputs, std::span<const Expr> others) {
  std::vector<Expr> rewritten;
  for (const Expr output : outputs) rewritten.push_back(in_coordinates_(output));
  std::vector<Expr> all = inputs();
  all.insert(all.end(), others.begin(), others.end());
  return {all, rewritten};
}

exec::Machine Target::machine(const exec::Program& program) const {
  exec::Machine result(program);
  load(result, settings_, blocks_.size());
  return result;
}

Point Target::values_at(std::span<const double> coordinates) {
  if (!forward_) forward_ = compile(model_.unknowns());
  exec::Machine forward = machine(*forward_);
  return run_on(forward, coordinates, value_count_);
}

Point Target::coordinates_of(std::span<const double> values) {
  if (!inverse_) {
    std::vector<Expr> from = inputs();
    std::vector<Expr> to;
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      from[i] = blocks_[i].site->value;
      to.push_back(blocks_[i].transform.inverse);
    }
    inverse_.emplace(from, to);
  }
  exec::Machine inverse = machine(*inverse_);
  return run_on(inverse, values, dimension_);
}

}  // namespace bmi::target
