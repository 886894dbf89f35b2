#include "plan/readout.hpp"

#include "base/hash.hpp"

namespace bmi::plan {

Readout::Readout(const Problem& problem, target::Target& target, const discrete::Sum* summed)
    : target_(target),
      summed_(summed),
      seed_(problem.options.seed),
      variables_(target.compile(values_of(problem.kept),
                                summed ? summed->variables.inputs : std::vector<graph::Expr>())) {
  if (summed && !graph::dependents(values_of(problem.kept), summed->variables.inputs).empty())
    log_tables_ = target.compile({&summed->log_tables, 1});
}

void Readout::record(DrawTable& table, std::size_t chain, std::size_t first,
                     const sample::Trace& trace) const {
  exec::Machine variables = target_.machine(variables_);
  if (!log_tables_) {
    table.record(chain, first, trace.size(), variables,
                 [&](std::size_t draw) { return trace.position(draw); });
    return;
  }
  exec::Machine log_tables = target_.machine(*log_tables_);
  discrete::Weights weights(*summed_);
  target::Point values(summed_->variables.states.size());
  Rng rng(hash_mix(seed_, first), "redraw", chain);
  const std::size_t first_summed = target_.inputs().size();
  table.record(chain, first, trace.size(), variables, [&](std::size_t draw) {
    target::load(log_tables, trace.position(draw));
    log_tables.run();
    weights.weigh(log_tables.output(0));
    weights.draw(rng, values);
    target::load(variables, values, first_summed);
    return trace.position(draw);
  });
}

}  // namespace bmi::plan
