#include <algorithm>
#include <array>
#include <cmath>

#include "exact/blocks/block.hpp"
#include "exact/blocks/least_squares.hpp"
#include "exact/laws/families.hpp"

namespace bmi::exact {
namespace {

using Cause = Mismatch::Cause;

/// Unknowns x that appear only in exp(-τ (S + ‖R(x - x̂)‖²) / 2), where τ is 1 or a power of one more unknown.
/// Given τ they are normal. Integrating them out leaves τ^(-count / 2) exp(-τS / 2), so that a gamma prior on
/// τ stays gamma, and then x is Student t.
class Gaussian : public Block {
 public:
  Gaussian(std::vector<Column> all, std::vector<Column> locations, LeastSquares fit, Scale scale,
           Kernel kernel)
      : Block(std::move(all)), locations_(std::move(locations)), fit_(std::move(fit)), scale_(scale) {
    if (scale.exponent == 0) return;
    kernel.log -= scale.exponent * count() / 2;
    kernel.add_power(fit_.sum_of_squares() / 2, scale.exponent);
    scale_law_ = require_law(kernel, scale.column);

    const double shape = (kernel.log + 1) / scale.exponent;
    const bool sd_is_unbounded = scale.exponent < 0 ? kernel.upper == math::infinity : kernel.lower == 0;
    const bool tail_is_a_power =
        scale.exponent > 0 || (kernel.precision == 0 && (kernel.rate == 0 || kernel.exponent < 0));
    if (sd_is_unbounded && tail_is_a_power) tail_df_ = 2 * shape;

    // Bounds on the scale spoil the t, unless they are so far out that no moment can feel them.
    const LawPointer whole = kernel.exponent == scale.exponent ? match_gamma(kernel) : nullptr;
    if (!whole) return;
    const double cut =
        std::max(whole->log_mass({0, kernel.lower}), whole->log_mass({kernel.upper, math::infinity}));
    if (cut == -math::infinity || (cut < -60 && shape > 2)) t_ = StudentT{2 * shape, kernel.rate / shape};
  }

  std::string family() const override { return scale_law_ ? "normal-inverse-gamma" : "multivariate normal"; }

  Margin margin(double offset, std::span<const Entry> entries) const override {
    std::vector<Entry> own;
    std::optional<Margin> of_scale;
    long double total = offset;
    for (const auto [column, coefficient] : entries) {
      if (scale_law_ && column == scale_.column) {
        if (entries.size() == 1) return Margin::of(scale_law_, offset, coefficient);
        of_scale = Margin::of(scale_law_, 0, coefficient);
        continue;
      }
      own.push_back({static_cast<Column>(std::ranges::lower_bound(locations_, column) - locations_.begin()),
                     coefficient});
      total += coefficient * static_cast<long double>(fit_.solution(own.back().column));
    }
    const Margin of_locations = location_margin(static_cast<double>(total), fit_.variance(own));
    return of_scale ? Margin::of_sum(of_locations, *of_scale) : of_locations;
  }

  void draw(Rng& rng, std::span<double> unknowns) const override {
    const double sd =
        scale_law_ ? std::pow(unknowns[scale_.column] = scale_law_->draw(rng), -scale_.exponent / 2) : 1;
    std::vector<double> z(locations_.size());
    for (double& element : z) element = sd * rng.normal();
    const std::vector<double> deviation = fit_.deviation(std::move(z));
    for (std::size_t i = 0; i < locations_.size(); ++i)
      unknowns[locations_[i]] = fit_.solution(i) + deviation[i];
  }

  double place_centre(std::span<double> unknowns) const override {
    for (std::size_t i = 0; i < locations_.size(); ++i) unknowns[locations_[i]] = fit_.solution(i);
    const double log_density = fit_.log_determinant() - count() * math::log_sqrt_two_pi;
    if (!scale_law_) return log_density;
    const double scale = unknowns[scale_.column] = scale_law_->centre();
    return log_density + scale_law_->log_density(scale) + scale_.exponent * count() / 2 * std::log(scale);
  }

 private:
  struct StudentT {
    double df;
    double variance;  ///< 1 / E[τ]
  };

  /// `variance` is that given a τ of 1.
  Margin location_margin(double centre, double variance) const {
    if (!scale_law_) return Margin::of(normal_law(centre, std::sqrt(variance)));
    if (!t_) return heavy_tailed_margin(centre, tail_df_);
    return Margin::of(student_t_law(t_->df, centre, std::sqrt(t_->variance * variance)));
  }

  double count() const { return static_cast<double>(locations_.size()); }

  std::vector<Column> locations_;
  LeastSquares fit_;
  Scale scale_;
  LawPointer scale_law_;
  std::optional<StudentT> t_;
  double tail_df_ = math::infinity;  ///< Of the t whose tails the locations have.
};

/// Unknowns that squares tie together, and those squares.
struct Network {
  std::vector<Column> columns;
  std::vector<std::size_t> rows;
};

std::vector<Network> networks_of(const Squares& squares, std::size_t column_count) {
  std::vector<Column> parents = columns_from(0, column_count);
  const auto root_of = [&](Column column) {
    while (parents[column] != column) column = parents[column] = parents[parents[column]];
    return column;
  };
  const auto root_of_row = [&](std::size_t row) { return root_of(squares.rows.entries(row)[0].column); };
  for (std::size_t row = 0; row < squares.rows.size(); ++row) {
    const Column root = root_of_row(row);
    for (const Entry& entry : squares.rows.entries(row)) parents[root_of(entry.column)] = root;
    if (squares.scales[row].exponent != 0) parents[root_of(squares.scales[row].column)] = root;
  }

  std::vector<Network> networks(column_count);
  for (std::size_t row = 0; row < squares.rows.size(); ++row) networks[root_of_row(row)].rows.push_back(row);
  for (Column column = 0; column < column_count; ++column)
    networks[root_of(column)].columns.push_back(column);
  std::erase_if(networks, [](const Network& network) { return network.rows.empty(); });
  networks.shrink_to_fit();
  return networks;
}

/// `places` is scratch space, for the number of each column within its block.
BlockPointer gaussian_block(Network network, const Statistics& statistics, std::span<Column> places) {
  const Squares& squares = statistics.squares;
  const Scale scale = squares.scales[network.rows[0]];
  const auto is_scale = [&](Column column) { return scale.exponent != 0 && column == scale.column; };
  for (const std::size_t row : network.rows) {
    if (squares.scales[row] != scale)
      throw Mismatch{squares.rows.entries(row)[0].column, Cause::unlike_scales};
  }
  std::vector<Column> locations = network.columns;
  std::erase_if(locations, is_scale);

  LinearRows rows;
  std::vector<double> weights;
  for (std::size_t i = 0; i < locations.size(); ++i) {
    places[locations[i]] = i;
    const Kernel& kernel = statistics.kernels[locations[i]];
    if (kernel != Kernel{.precision = kernel.precision, .centre = kernel.centre})
      throw Mismatch{locations[i]};
    if (kernel.precision == 0) continue;
    if (scale.exponent != 0) throw Mismatch{locations[i], Cause::unlike_scales};
    rows.add(static_cast<double>(-kernel.centre), std::array{Entry{i, 1}});
    weights.push_back(kernel.precision);
  }
  std::vector<Entry> entries;
  for (const std::size_t row : network.rows) {
    entries.clear();
    for (const auto [column, coefficient] : squares.rows.entries(row)) {
      if (is_scale(column) || !std::isfinite(coefficient * squares.precisions[row])) throw Mismatch{column};
      entries.push_back({places[column], coefficient});
    }
    rows.add(squares.rows.offset(row), entries);
    weights.push_back(squares.precisions[row]);
  }

  std::optional<LeastSquares> fit =
      LeastSquares::solve(rows, weights, locations.size(), squares.compressed_rows);
  if (!fit) throw Mismatch{locations[0], Cause::too_costly};
  if (const std::optional<Column> loose = fit->undetermined())
    throw Mismatch{locations[*loose], Cause::infinite_mass};
  return std::make_unique<Gaussian>(std::move(network.columns), std::move(locations), std::move(*fit), scale,
                                    statistics.kernels[scale.column]);
}

}  // namespace

std::vector<BlockPointer> gaussian_blocks(const Statistics& statistics) {
  std::vector<BlockPointer> blocks;
  if (statistics.squares.rows.size() == 0) return blocks;
  std::vector<Column> places(statistics.kernels.size());
  for (Network& network : networks_of(statistics.squares, places.size())) {
    blocks.push_back(gaussian_block(std::move(network), statistics, places));
  }
  return blocks;
}

}  // namespace bmi::exact
