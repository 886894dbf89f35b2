#include "target/merge.hpp"

#include <unordered_set>

#include "base/partition.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "model/sites.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::Op;

constexpr std::size_t fewest_rows = 64;
constexpr double largest_share_kept = 0.7;

/// Rows in classes, which split as more of what the rows depend on is seen.
class Classes {
 public:
  explicit Classes(std::size_t rows) : classes_(rows) {}

  /// Splits by everything that the rows of `root` depend on. False once there are too many classes.
  bool split_by(Expr root) {
    for (std::vector<Expr> waiting{root}; !waiting.empty();) {
      const Expr x = waiting.back();
      waiting.pop_back();
      if (x->size == 1 || x->op == Op::broadcast || !seen_.insert(x).second) continue;
      const bool is_by_row = !x->shape.empty() && x->shape[0] % classes_.kinds.size() == 0;
      if (!x->varies) {
        if (!split_by_elements(*exec::evaluate(x))) return false;
      } else if (x->op == Op::gather) {
        if (!split_by_elements(*x->positions)) return false;
      } else if (x->op == Op::elementwise || x->op == Op::reshape || x->op == Op::sum_last ||
                 x->op == Op::max_last) {
        waiting.insert(waiting.end(), x->args.begin(), x->args.end());
      } else if (x->op == Op::matmul && x->shape.size() == 2 && !x->transpose_left && is_by_row) {
        waiting.push_back(x->args[0]);
      } else {
        return false;
      }
    }
    return true;
  }

  /// The first row of each class, and how many rows it has.
  std::pair<Positions, std::vector<double>> census() const {
    std::vector<double> counts(classes_.examples.size());
    for (const std::int32_t kind : classes_.kinds) ++counts[graph::index(kind)];
    return {classes_.examples, std::move(counts)};
  }

 private:
  template <typename Array>
  bool split_by_elements(const Array& elements) {
    const std::size_t rows = classes_.kinds.size();
    const std::size_t width = elements.size() / rows;
    const auto most = static_cast<std::size_t>(largest_share_kept * static_cast<double>(rows));
    for (std::size_t column = 0; column < width; ++column) {
      if (!classes_.split(most, [&](std::size_t row) { return elements[row * width + column]; }))
        return false;
    }
    return true;
  }

  Partition classes_;
  std::unordered_set<Expr> seen_;
};

std::optional<model::Site> merged(model::Site site) {
  const std::size_t rows = size_of(site.batch);
  if (site.role != model::Site::Role::observed || rows < fewest_rows) return {};
  Classes classes(rows);
  bool repeats = classes.split_by(site.value);
  model::for_each_argument(site.distribution, [&](Expr& arg, std::size_t rank) {
    if (arg->shape.size() > rank) repeats = repeats && classes.split_by(arg);
  });
  if (!repeats) return {};

  auto [firsts, counts] = classes.census();
  site = model::restrict_to(std::move(site), firsts);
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
