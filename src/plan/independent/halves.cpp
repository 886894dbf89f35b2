#include "plan/independent/halves.hpp"

#include <algorithm>
#include <array>

#include "discrete/enumerate.hpp"
#include "graph/traverse.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;

/// Which half of a model an expression belongs to.
enum Side : std::size_t { continuous, whole, both };

Side side_of(Expr x) {
  const std::vector<Expr> inputs = graph::inputs_of(x);
  const auto count = std::ranges::count_if(inputs, [](Expr input) { return input->range.whole; });
  return count == 0 ? continuous : count == std::ssize(inputs) ? whole : both;
}

class Halves final : public exact::Posterior {
 public:
  explicit Halves(const model::Model& model) : unknowns_(model.unknowns()) {
    for (Half& half : halves_) half.model.graph = model.graph;
  }

  /// False if the site ties the halves together.
  bool add(const model::Site& site) {
    const Side side = side_of(site.log_density);
    if (site.role != model::Site::Role::latent) {
      if (side != both) halves_[side].model.sites.push_back(site);
      return side != both;
    }
    // A uniform prior's density need not mention its parameter.
    const Side own = side_of(site.value);
    halves_[own].model.sites.push_back(site);
    return side == own || !site.log_density->varies;
  }

  bool solve() {
    return halves_[continuous].solve_by(exact::solve) && halves_[whole].solve_by(discrete::enumerate);
  }

  std::string description() const override {
    return halves_[continuous].posterior->description() +
           " The discrete parameters are independent of the rest, and every combination of their values was "
           "summed.";
  }

  double log_evidence() const override {
    return halves_[continuous].posterior->log_evidence() + halves_[whole].posterior->log_evidence();
  }

  void marginals(Expr value, exact::IntervalChoice interval, const Take& take) const override {
    const Side side = side_of(value);
    if (side == both) return leave_to_draws(value, take);
    halves_[side].posterior->marginals(value, interval, take);
  }

  void draw(Rng& rng, std::span<double> unknowns) const override {
    for (const Side side : {continuous, whole}) {
      target::Point values(halves_[side].width);
      halves_[side].posterior->draw(rng, values);
      std::size_t from = 0;
      std::size_t to = 0;
      for (const Expr unknown : unknowns_) {
        if (unknown->range.whole == (side == whole)) {
          std::copy_n(values.data() + from, unknown->size, unknowns.data() + to);
          from += unknown->size;
        }
        to += unknown->size;
      }
    }
  }

 private:
  struct Half {
    model::Model model;
    std::unique_ptr<const exact::Posterior> posterior;
    std::size_t width = 0;

    bool solve_by(decltype(exact::solve)* solver) {
      width = target::total_size(model.unknowns());
      if (width == 0) return false;
      auto solved = solver(model);
      if (solved.index() == 0) posterior = std::move(std::get<0>(solved));
      return posterior != nullptr;
    }
  };

  std::vector<Expr> unknowns_;
  std::array<Half, 2> halves_;
};

}  // namespace

std::unique_ptr<const exact::Posterior> solve_by_halves(const model::Model& model) {
  auto halves = std::make_unique<Halves>(model);
  if (!std::ranges::all_of(model.sites, [&](const model::Site& site) { return halves->add(site); }))
    return {};
  return halves->solve() ? std::move(halves) : nullptr;
}

}  // namespace bmi::plan
