#include "target/merge.hpp"

#include "graph/build.hpp"
#include "model/alike.hpp"
#include "model/sites.hpp"

namespace bmi::target {
namespace {

using graph::Expr;

constexpr std::size_t fewest_rows = 64;
constexpr double largest_share_kept = 0.7;

std::optional<model::Site> merged(model::Site site) {
  const std::size_t rows = size_of(site.batch);
  if (site.role != model::Site::Role::observed || rows < fewest_rows) return {};
  std::vector<Expr> arrays{site.value};
  model::for_each_argument(site.distribution, [&](Expr& arg, std::size_t rank) {
    if (arg->shape.size() > rank) arrays.push_back(arg);
  });
  const auto most = static_cast<std::size_t>(largest_share_kept * static_cast<double>(rows));
  const std::optional<Distinct> alike = model::alike_rows(arrays, rows, most);
  if (!alike) return {};

  std::vector<double> counts(alike->firsts.size());
  for (const std::int32_t kind : alike->class_of) ++counts[graph::index(kind)];
  site = model::restrict_to(std::move(site), alike->firsts);
  // Built afresh, since a restriction does not reach inside the sums of a density.
  site.log_density = site.value->graph->constant(site.batch, std::move(counts)) *
                     dist::log_density(site.distribution, site.value);
  return site;
}

}  // namespace

std::optional<model::Shortened> merge_equal_rows(const model::Model& model) {
  model::Shortened merger{{model.graph, model.sites}};
  for (model::Site& site : merger.model.sites) {
    std::optional<model::Site> fewer = merged(site);
    if (!fewer) continue;
    merger.names.push_back(site.name);
    merger.rows_before += size_of(site.batch);
    merger.rows_after += size_of(fewer->batch);
    site = std::move(*fewer);
  }
  if (merger.names.empty()) return {};
  return merger;
}

}  // namespace bmi::target
