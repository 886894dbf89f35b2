#include "model/sites.hpp"

#include "graph/ops.hpp"
#include "model/positions.hpp"

namespace bmi::model {

void for_each_argument(dist::Distribution& d, const std::function<void(Expr&, std::size_t)>& visit) {
  for (std::size_t i = 0; i < d.args.size(); ++i)
    visit(d.args[i], dist::rank_of(d.family->parameters[i].domain));
  for (dist::Distribution& part : d.parts) for_each_argument(part, visit);
}

void substitute(Site& site, graph::Substitution& substitution) {
  for_each_argument(site.distribution, [&](Expr& arg, std::size_t) { arg = substitution(arg); });
  if (site.log_density) site.log_density = substitution(site.log_density);
}

bool depends_on(Site site, Expr leaf) {
  bool found = site.log_density && graph::depends_on(site.log_density, leaf);
  for_each_argument(site.distribution,
                    [&](Expr& arg, std::size_t) { found = found || graph::depends_on(arg, leaf); });
  return found;
}

Site restrict_to(Site site, const Positions& members) {
  const auto restrict = [&](Expr& x) {
    Shape shape(x->shape.begin() + static_cast<std::ptrdiff_t>(site.batch.size()), x->shape.end());
    const Positions positions = row_positions(members, size_of(shape));
    shape.insert(shape.begin(), members.size());
    x = graph::restrict_to(x, positions, shape);
  };
  for_each_argument(site.distribution, [&](Expr& arg, std::size_t rank) {
    if (arg->shape.size() > rank) restrict(arg);
  });
  if (site.value) restrict(site.value);
  if (site.log_density) restrict(site.log_density);
  site.batch = {members.size()};
  return site;
}

}  // namespace bmi::model
