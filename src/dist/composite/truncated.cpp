#include <algorithm>
#include <cmath>

#include "dist/composite/limited_law.hpp"
#include "dist/conditions.hpp"
#include "dist/guarded.hpp"
#include "exec/program.hpp"

namespace bmi::dist {
namespace {

/// Whether each argument is one number throughout the batch.
bool are_all_alike(const Distribution& d) {
  const auto is_one_number = [](Expr arg) {
    const Values values = exec::evaluate(arg);
    return std::ranges::adjacent_find(*values, std::not_equal_to{}) == values->end();
  };
  return std::ranges::all_of(d.args, is_one_number) && std::ranges::all_of(d.parts, are_all_alike);
}

/// A part, given that its outcome lies between the bounds or on one.
struct Truncated : LimitedLaw {
  using LimitedLaw::LimitedLaw;

  Requirements requirements() const override {
    Requirements all = LimitedLaw::requirements();
    // Where a mass that varies is 0, every outcome is outside the support already.
    if (const Expr mass = log_mass(); !mass->varies) {
      append(all, {{mass > -infinity, has_lower() ? lower : upper,
                    "the bounds of truncated must include some outcomes of " + part.name()}});
    }
    return all;
  }

  Requirements outcome_requirements(Expr x) const override {
    Requirements all = part.outcome_requirements(x);
    append(all, in_bounds(*this, support(), x));
    return all;
  }

  Expr log_density(Expr x) const override { return part.log_density(x) - log_mass(); }
  Expr log_cdf(Expr x) const override { return log_mass_between(start(), x) - log_mass(); }
  Expr log_ccdf(Expr x) const override { return log_mass_between(x, end()) - log_mass(); }

  /// Rejection is far cheaper than inversion, which is left for draws that keep missing.
  Expr draw(const Noise& noise) const override {
    constexpr int few_tries = 30;
    constexpr int many_tries = 400;
    constexpr double large_mass = 0.05;
    Expr x = part.draw(noise);
    for (int tried = 1; !is_always(is_inside(x)); ++tried) {
      if (tried == many_tries || (tried == few_tries && !is_always(log_mass() > std::log(large_mass)))) {
        return select(is_inside(x), x, Law::draw(noise));
      }
      x = replace_misses(x, part.draw(noise), noise);
    }
    return x;
  }

  Expr is_inside(Expr x) const { return logical_and(x >= lower, x <= upper); }

  /// Where the members are all alike, any candidate can stand in for any miss.
  Expr replace_misses(Expr x, Expr candidates, const Noise& noise) const {
    if (!are_all_alike(args.distribution))
      return noise.array(noise.values(select(is_inside(x), x, candidates))->copy());
    const double least = noise.values(lower)->front();
    const double most = noise.values(upper)->front();
    std::vector<double> hits = noise.values(x)->copy();
    const std::size_t count = hits.size();
    const Values more = noise.values(candidates);
    hits.insert(hits.end(), more->begin(), more->end());
    std::erase_if(hits, [&](double value) { return !(value >= least && value <= most); });
    hits.resize(count, not_a_number);
    return noise.array(std::move(hits));
  }

  Expr start() const { return has_lower() ? just_below(part, lower) : Expr(); }
  Expr end() const { return has_upper() ? upper : Expr(); }
  Expr log_mass() const { return log_mass_between(start(), end()); }

  /// log P(from < X <= to) under the part, where an empty end is open. It is taken in the nearer tail, whose
  /// probabilities have not been rounded to 1.
  Expr log_mass_between(Expr from, Expr to) const {
    if (!from) return to ? guarded_log_cdf(part, to) : args.graph.constant(0);
    if (!to) return guarded_log_ccdf(part, from);
    const Expr before = guarded_log_cdf(part, from);
    const Expr is_low = before < -ln2;
    const Expr wider = select(is_low, guarded_log_cdf(part, to), guarded_log_ccdf(part, from));
    const Expr narrower = select(is_low, before, guarded_log_ccdf(part, to));
    const Expr mass = log_diff_exp(wider, narrower);
    const Expr of_sliver = log_mass_of_sliver(from, to);
    constexpr double sliver = 1e-5;
    return of_sliver ? select(logical_and(wider - narrower < sliver, from < to), of_sliver, mass) : mass;
  }

  /// Between ends whose tails all but cancel, the density is as good as straight: on the line, or for a
  /// positive part in the logarithm. Empty for a part that may bend even there.
  Expr log_mass_of_sliver(Expr from, Expr to) const {
    const Support own = part.support();
    if (!part.parts.empty() || own.kind != Support::Kind::real || own.upper->range.lower < infinity)
      return {};
    if (own.lower->range.lower < 0) return part.log_density(from + (to - from) / 2) + log(to - from);
    const Expr middle = sqrt(from) * sqrt(to);
    return part.log_density(middle) + log(middle) + log(log1p((to - from) / from));
  }
};

}  // namespace

std::vector<Family> truncated_families() {
  return {{.name = "truncated",
           .parameters = {optional_lower, optional_upper},
           .law = make<Truncated>,
           .min_parts = 1,
           .max_parts = 1}};
}

}  // namespace bmi::dist
