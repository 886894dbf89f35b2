#include "exact/factorise.hpp"

#include <algorithm>
#include <cmath>

#include "exact/algebra/bounds.hpp"
#include "exact/binomial_size.hpp"
#include "exact/mixture_prior.hpp"
#include "exact/reasons.hpp"

namespace bmi::exact {
namespace {

using Kind = dist::Support::Kind;
using model::Site;

Kind kind_of(const Site& site) { return dist::support(*site.value->graph, site.distribution).kind; }

struct ByValue {
  bool operator()(const Kernel* a, const Kernel* b) const { return *a < *b; }
};

class Factoriser {
 public:
  Factoriser(const model::Model& model, const Unknowns& unknowns)
      : model_(model),
        unknowns_(unknowns),
        statistics_{.kernels = std::vector<Kernel>(unknowns.size())},
        taken_(unknowns.size()) {}

  // Priors go first: they are small, and most models with no closed form show it there.
  Factorisation run() {
    std::vector<const Site*> sites(unknowns_.sites().begin(), unknowns_.sites().end());
    for (const Site& site : model_.sites) {
      if (site.role != Site::Role::latent) sites.push_back(&site);
    }
    BinomialSizes sizes = binomial_sizes(model_, unknowns_);
    for (BlockPointer& block : sizes.blocks) add(std::move(block));
    std::ranges::sort(sizes.sites);
    std::erase_if(sites, [&](const Site* site) { return std::ranges::binary_search(sizes.sites, site); });

    for (const auto step : {&Factoriser::bound_by_prior, &Factoriser::bound_by_use, &Factoriser::expand}) {
      for (const Site* site : sites) {
        try {
          (this->*step)(*site);
        } catch (const Obstacle& obstacle) {
          throw explain(obstacle, *site, unknowns_);
        }
      }
    }
    for (const Site* site : unknowns_.sites()) add_matrices_of(*site);
    require_whole_squares();
    for (BlockPointer& block : gaussian_blocks(statistics_)) add(std::move(block));
    for (const Site* site : unknowns_.sites()) add_blocks_of(*site);
    return std::move(result_);
  }

 private:
  void bound_by_prior(const Site& site) {
    if (site.role != Site::Role::latent) return;
    const Kind kind = kind_of(site);
    if (kind == Kind::ascending || kind == Kind::correlation) throw Obstacle{site.value};
    if (kind != Kind::positive_definite)
      bound_by_support(site.distribution, site.value, unknowns_, statistics_.kernels);
  }

  void bound_by_use(const Site& site) {
    if (site.role == Site::Role::factor) return;
    // The form of an array, such as a sum of 1, is checked at the centre of the posterior.
    const auto impose_all = [&](const std::vector<dist::Requirement>& requirements) {
      bool cuts = false;
      for (const dist::Requirement& requirement : requirements) {
        cuts =
            (!requirement.is_structural && impose(requirement.holds, unknowns_, statistics_.kernels)) || cuts;
      }
      return cuts;
    };
    result_.cuts_a_prior = impose_all(dist::requirements(site.distribution)) || result_.cuts_a_prior;
    if (site.role == Site::Role::observed)
      impose_all(dist::outcome_requirements(site.distribution, site.value));
  }

  void expand(const Site& site) {
    if (has_mixture_prior(site)) return;
    const Expr density = site.role == Site::Role::factor
                             ? site.log_density
                             : dist::unguarded_log_density(site.distribution, site.value);
    add_terms(density, site.role == Site::Role::latent ? site.value : Expr(), unknowns_, statistics_);
  }

  void add(BlockPointer block) {
    for (const Column column : block->columns()) {
      if (taken_[column]) throw Mismatch{column};
      taken_[column] = true;
    }
    result_.blocks.push_back(std::move(block));
  }

  void add_matrices_of(const Site& site) {
    if (site.value->size == 0 || kind_of(site) != Kind::positive_definite) return;
    for (BlockPointer& block : wishart_blocks(site.value, unknowns_.first_column(site.value), statistics_))
      add(std::move(block));
  }

  /// A normal block must see every term in its unknowns, or it could take a proper posterior for an improper
  /// one.
  void require_whole_squares() const {
    std::vector<bool> has_other_terms = taken_;
    for (const Site* site : unknowns_.sites()) {
      if (!has_mixture_prior(*site)) continue;
      for (const Column column : columns_from(unknowns_.first_column(site->value), site->value->size))
        has_other_terms[column] = true;
    }
    const Squares& squares = statistics_.squares;
    for (std::size_t row = 0; row < squares.rows.size(); ++row) {
      const auto [scale, exponent] = squares.scales[row];
      if (exponent != 0 && has_other_terms[scale]) throw Mismatch{scale};
      for (const Entry& entry : squares.rows.entries(row)) {
        if (has_other_terms[entry.column]) throw Mismatch{entry.column};
      }
    }
  }

  void add_blocks_of(const Site& site) {
    const Column first = unknowns_.first_column(site.value);
    const std::span<const Kernel> kernels = std::span(statistics_.kernels).subspan(first, site.value->size);
    const Kind kind = kind_of(site);
    if (kernels.empty()) return;
    if (kind == Kind::simplex) {
      const std::size_t length = site.value->shape.back();
      for (std::size_t i = 0; i < kernels.size(); i += length)
        add(dirichlet_block(first + i, kernels.subspan(i, length)));
    } else if (has_mixture_prior(site)) {
      const std::vector<LawPointer> laws = updated_mixtures(site, unknowns_, statistics_.kernels);
      for (std::size_t i = 0; i < laws.size(); ++i) add(scalar_block(first + i, laws[i]));
    } else {
      for (std::size_t i = 0; i < kernels.size(); ++i) {
        if (!taken_[first + i]) add(scalar_block(first + i, shared_law(kernels[i], first + i)));
      }
    }
  }

  LawPointer shared_law(const Kernel& kernel, Column column) {
    if (!kernel.is_finite()) throw Mismatch{column};
    LawPointer& law = laws_[&kernel];
    return law ? law : law = require_law(kernel, column);
  }

  const model::Model& model_;
  const Unknowns& unknowns_;
  Statistics statistics_;
  std::vector<bool> taken_;
  std::map<const Kernel*, LawPointer, ByValue> laws_;
  Factorisation result_;
};

}  // namespace

Factorisation factorise(const model::Model& model, const Unknowns& unknowns) {
  return Factoriser(model, unknowns).run();
}

}  // namespace bmi::exact
