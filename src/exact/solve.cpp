#include "exact/solve.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_set>

#include "base/format.hpp"
#include "exact/factorise.hpp"
#include "exact/marginals.hpp"
#include "exact/reasons.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"

namespace bmi::exact {
namespace {

/// The sum of `x` as one sum over all cells, if `x` is a sum within each row, moved or scaled by scalars.
/// That is the density of a vector outcome, whose cells then need not be stored. Empty for any other `x`.
Expr sum_over_cells(Expr x) {
  using math::Fn;
  if (x->op == graph::Op::sum_last) return graph::sum(x->args[0]);
  if (x->op == graph::Op::reshape) return sum_over_cells(x->args[0]);
  const auto is_long = [](Expr arg) { return arg->size > 1; };
  if (x->op != graph::Op::elementwise || std::ranges::count_if(x->args, is_long) != 1) return {};
  const bool is_choice = x->fn == Fn::select && !is_long(x->args[0]);
  if (!is_choice && x->fn != Fn::add && x->fn != Fn::subtract && x->fn != Fn::multiply) return {};

  // These are affine in their long operand, so they take its mean to their own.
  const auto count = static_cast<double>(x->size);
  std::vector<Expr> args = x->args;
  Expr& operand = *std::ranges::find_if(args, is_long);
  const Expr total = sum_over_cells(operand);
  if (!total) return {};
  operand = total / count;
  return count * graph::apply(x->fn, args);
}

/// The program adds up a long density by blocks, which loses next to nothing and saves storing it.
Expr summed_if_long(Expr density) {
  constexpr std::size_t longest_stored = 100'000;
  if (density->size <= longest_stored) return density;
  const Expr total = sum_over_cells(density);
  return total ? total : graph::sum(density);
}

/// Bayes's rule at a central point: evidence = prior × likelihood / posterior. So the algebra need keep no
/// constants, and the model's own densities, which do not cancel, do the arithmetic. Throws `Declined` if the
/// model rules that point out.
double log_evidence_of(const model::Model& model, const Joint& joint) {
  std::vector<double> centre(joint.unknowns().size());
  long double total = 0;
  for (const BlockPointer& block : joint.blocks()) total -= block->place_centre(centre);

  const std::vector<Expr> inputs = model.unknowns();
  std::vector<Expr> densities;
  for (const model::Site& site : model.sites) densities.push_back(summed_if_long(site.log_density));
  exec::Machine machine(exec::Program(inputs, densities));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    std::ranges::copy(std::span(centre).subspan(joint.unknowns().first_column(inputs[i]), inputs[i]->size),
                      machine.input(i).begin());
  }
  machine.run();
  for (std::size_t i = 0; i < densities.size(); ++i) {
    for (const double term : machine.output(i)) total += term;
    if (!std::isfinite(total)) {
      throw Declined{format("the density of {} is not finite where the closed form would put the posterior",
                            model.sites[i].name),
                     model.sites[i].where};
    }
  }
  return static_cast<double>(total);
}

/// The missing cells of an outcome need no prior of their own, since its likelihood gives them one.
bool has_proper_priors(const model::Model& model) {
  std::unordered_set<Expr> missing_cells;
  for (const model::Site& site : model.sites) {
    if (site.role != model::Site::Role::observed || site.distribution.family->event_rank == 0) continue;
    for (const Expr input : graph::inputs_of(site.value)) missing_cells.insert(input);
  }
  return std::ranges::all_of(model.sites, [&](const model::Site& site) {
    return site.role != model::Site::Role::latent || dist::is_normalised(site.distribution) ||
           missing_cells.contains(site.value);
  });
}

/// Whether `values` read each of the unknowns.
std::vector<bool> columns_read_by(std::span<const Expr> values, const Unknowns& unknowns) {
  std::vector<bool> is_read(unknowns.size());
  const auto read_whole = [&](Expr x) {
    if (x->op != graph::Op::input) return;
    std::fill_n(is_read.begin() + static_cast<std::ptrdiff_t>(unknowns.first_column(x)), x->size, true);
  };
  std::ranges::for_each(values, read_whole);
  for (const Expr node : graph::topological_order(values)) {
    if (node->op == graph::Op::gather && node->args[0]->op == graph::Op::input) {
      const Column first = unknowns.first_column(node->args[0]);
      for (const std::int32_t position : *node->positions)
        is_read[first + static_cast<Column>(position)] = true;
    } else {
      std::ranges::for_each(node->args, read_whole);
    }
  }
  return is_read;
}

class ClosedForm : public Posterior {
 public:
  ClosedForm(Joint joint, double log_evidence) : joint_(std::move(joint)), log_evidence_(log_evidence) {}

  std::string description() const override {
    std::vector<std::pair<std::string, std::vector<std::string>>> families;
    std::set<std::pair<std::string, std::string_view>> seen;
    for (const BlockPointer& block : joint_.blocks()) {
      const std::string family = block->family();
      auto group = std::ranges::find(families, family, [](const auto& entry) { return entry.first; });
      if (group == families.end()) group = families.insert(group, {family, {}});
      for (const Column column : block->columns()) {
        const std::string& name = joint_.unknowns().site_of(column).name;
        if (seen.emplace(family, name).second) group->second.push_back(name);
      }
    }
    if (families.empty()) return "The model has no parameters.";
    std::vector<std::string> clauses;
    for (const auto& [family, names] : families)
      clauses.push_back(format("{} {} {}", listed(names), names.size() == 1 ? "is" : "are", family));
    return format("The model is conjugate: {}.", join(clauses, "; "));
  }

  double log_evidence() const override { return log_evidence_; }

  void marginals(Expr value, IntervalChoice interval, const Take& take) const override {
    marginals_of(value, interval, joint_, take);
  }

  void draw(Rng& rng, std::span<double> unknowns) const override {
    for (const BlockPointer& block : joint_.blocks()) block->draw(rng, unknowns);
  }

  std::optional<PartialDraw> partial_draw(std::span<const Expr> values) const override {
    const std::vector<bool> is_read = columns_read_by(values, joint_.unknowns());
    std::vector<const Block*> needed;
    std::size_t count = 0;
    for (const BlockPointer& block : joint_.blocks()) {
      if (std::ranges::none_of(block->columns(), [&](Column column) { return is_read[column]; })) continue;
      needed.push_back(block.get());
      count += block->columns().size();
    }
    const auto draw_needed = [needed](Rng& rng, std::span<double> unknowns) {
      for (const Block* block : needed) block->draw(rng, unknowns);
    };
    return PartialDraw{draw_needed, count};
  }

 private:
  Joint joint_;
  double log_evidence_;
};

}  // namespace

std::variant<std::unique_ptr<const Posterior>, Declined> solve(const model::Model& model) {
  const Unknowns unknowns(model);
  try {
    Factorisation factors = factorise(model, unknowns);
    Joint joint(unknowns, std::move(factors.blocks));
    const double log_evidence = log_evidence_of(model, joint);
    const bool has_evidence = !factors.cuts_a_prior && has_proper_priors(model);
    return std::make_unique<const ClosedForm>(std::move(joint), has_evidence ? log_evidence : undefined);
  } catch (const Mismatch& mismatch) {
    return explain(mismatch, model, unknowns);
  } catch (const Declined& declined) {
    return declined;
  }
}

}  // namespace bmi::exact
