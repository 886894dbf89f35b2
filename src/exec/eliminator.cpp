#include "exec/eliminator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <utility>

#include "exec/linear_algebra.hpp"
#include "exec/simd/kernels.hpp"

// Sums are taken in ordinary numbers, with every table and message scaled to a largest entry of 1, so a table
// costs one exp an entry however many factors share it. Where that would lose a state to underflow, they are
// taken again in logs. Either way leaves the same weights, which are all that the backward pass needs.
//
// A *link* of a chain with many states has one matrix for its joint factor, so it is a product of that matrix
// and a vector. Of its weights it keeps only that vector.

namespace bmi::exec {
namespace {

using graph::infinity;

/// No factor is above 1, so a sum this large has lost nothing that matters to underflow.
constexpr double safe_total = 1e-200;

/// A product of scales above this can take one more, of at least `safe_total`.
constexpr double safe_product = 1e-100;

/// Up to this many states stay in registers.
constexpr std::int32_t few_states = 6;

constexpr double one = 1;

double or_impossible(double log_entry) { return std::isnan(log_entry) ? -infinity : log_entry; }

/// Calls `work` with a small number of states as a constant, so that loops over them unroll; else with 0.
auto with_states(std::int32_t states, auto work) {
  switch (states) {
    case 2: return work(std::integral_constant<std::int32_t, 2>());
    case 3: return work(std::integral_constant<std::int32_t, 3>());
    case 4: return work(std::integral_constant<std::int32_t, 4>());
    case 5: return work(std::integral_constant<std::int32_t, 5>());
    case few_states: return work(std::integral_constant<std::int32_t, few_states>());
    default: return work(std::integral_constant<std::int32_t, 0>());
  }
}

template <std::int32_t States>
[[gnu::always_inline]] inline void for_states(std::int32_t states, auto visit) {
#pragma GCC unroll 6
  for (std::int32_t k = 0; k < (States > 0 ? States : states); ++k) visit(k);
}

/// out = a x for a dense matrix, or xᵀa if `transposed`.
void multiply(const Kernels& kernels, double* out, const double* a, bool transposed, const double* x,
              std::size_t count, std::size_t inner) {
  std::fill_n(out, count, 0.0);
  if (transposed) {
    kernels.add_rows(out, 1, {x, 0}, {a, count}, inner, count, 1);
  } else {
    kernels.add_row_dots(out, 1, {a, inner}, x, count, inner);
  }
}

}  // namespace

std::size_t Eliminator::scratch_size(const graph::Elimination& plan) {
  return 3 * (plan.cells + overrun) + plan.weights + plan.most_states;
}

Eliminator::Eliminator(const graph::Elimination& plan, double* scratch)
    : Eliminator(plan, scratch, supported_kernels().front()) {}

Eliminator::Eliminator(const graph::Elimination& plan, double* scratch, const Kernels& kernels)
    : plan_(plan),
      kernels_(kernels),
      cells_(scratch),
      weights_(cells_ + plan.cells + overrun),
      totals_(weights_ + plan.weights),
      probabilities_(totals_ + plan.cells + overrun),
      by_state_(probabilities_ + plan.cells + overrun) {}

double Eliminator::sum(const double* log_tables) {
  in_logs_ = false;
  const double scaled = sum_scaled(log_tables);
  in_logs_ = std::isnan(scaled);
  return in_logs_ ? sum_in_logs(log_tables) : scaled;
}

std::int32_t Eliminator::cell(const Bucket& bucket, std::int32_t factor, std::int32_t row,
                              std::int32_t state) const {
  const auto& [first, stride, first_offset] = plan_.factors[factor];
  return first + state * stride + (factor < bucket.first_joint ? 0 : plan_.offsets[first_offset + row]);
}

/// Fills the cells of the tables, and gives the log of what they were divided by.
double Eliminator::exponentiate(const double* log_tables) {
  double* shifted = totals_;
  double log_scale = 0;
  for (std::size_t table = 0; table < plan_.table_uses.size(); ++table) {
    const std::int32_t first = plan_.table_starts[table];
    const std::int32_t end = plan_.table_starts[table + 1];
    double largest = -infinity;
    for (std::int32_t i = first; i < end; ++i) largest = std::max(largest, log_tables[i]);
    for (std::int32_t i = first; i < end; ++i) shifted[i] = std::max(-infinity, log_tables[i] - largest);
    log_scale += plan_.table_uses[table] * largest;
  }
  const BlockKernel exp = kernels_.elementwise(math::Fn::exp, 0);
  const Detail detail{.meaning = math::function(math::Fn::exp).apply};
  for (std::size_t first = 0; first < plan_.table_cells(); first += longest_block) {
    const auto count = static_cast<std::uint32_t>(std::min(longest_block, plan_.table_cells() - first));
    exp(cells_ + first, shifted + first, shifted + first, shifted + first, {0, count}, detail);
  }
  return log_scale;
}

/// Fills a bucket's weights and totals, and gives the least total. `States` is the bucket's, or 0 for any.
template <std::int32_t States>
inline double Eliminator::fill(const Bucket& bucket) {
  const auto each_state = [&](auto visit) { for_states<States>(bucket.states, visit); };
  const graph::Elimination::Factor* factors = plan_.factors.data();
  std::array<double, States> registers;
  double* shared = States > 0 ? registers.data() : by_state_;
  each_state([&](std::int32_t k) { shared[k] = 1; });
  for (std::int32_t f = bucket.first_factor; f < bucket.first_joint; ++f)
    each_state([&, entries = cells_ + factors[f].first](std::int32_t k) { shared[k] *= entries[k]; });

  double least = infinity;
  double* weights = weights_ + bucket.first_weight;
  for (std::int32_t row = 0; row < bucket.rows; ++row, weights += bucket.states) {
    std::array<double, States> row_registers;
    double* own = States > 0 ? row_registers.data() : weights;
    each_state([&](std::int32_t k) { own[k] = shared[k]; });
    for (std::int32_t f = bucket.first_joint; f < bucket.end_factor; ++f) {
      const double* entries = cells_ + factors[f].first + plan_.offsets[factors[f].first_offset + row];
      each_state([&](std::int32_t k) { own[k] *= entries[k * factors[f].stride]; });
    }
    double total = -0.0;  // Adding to this costs nothing.
    each_state([&](std::int32_t k) { total += weights[k] = own[k]; });
    totals_[bucket.message + row] = total;
    least = std::min(least, total);
  }
  return least;
}

inline bool Eliminator::is_link(const Bucket& bucket) const {
  return bucket.states > few_states && !in_logs_ && bucket.end_factor == bucket.first_joint + 1 &&
         bucket.end_parent == bucket.first_parent + 1;
}

double Eliminator::fill_link(const Bucket& bucket) {
  double* shared = weights_ + bucket.first_weight;
  std::fill_n(shared, bucket.states, 1.0);
  for (std::int32_t f = bucket.first_factor; f < bucket.first_joint; ++f) {
    const double* entries = cells_ + plan_.factors[f].first;
    for (std::int32_t k = 0; k < bucket.states; ++k) shared[k] *= entries[k];
  }
  const graph::Elimination::Factor& matrix = plan_.factors[bucket.first_joint];
  double* totals = totals_ + bucket.message;
  multiply(kernels_, totals, cells_ + matrix.first, matrix.stride != 1, shared, bucket.rows, bucket.states);
  return *std::min_element(totals, totals + bucket.rows);
}

/// Whether every state of a row meets a factor that is truly zero, and not one that underflowed.
bool Eliminator::is_impossible(const Bucket& bucket, std::int32_t row, const double* log_tables) const {
  for (std::int32_t state = 0; state < bucket.states; ++state) {
    bool is_zero = false;
    for (std::int32_t factor = bucket.first_factor; factor < bucket.end_factor && !is_zero; ++factor) {
      const std::int32_t at = cell(bucket, factor, row, state);
      is_zero = at < plan_.table_starts.back() ? !(log_tables[at] > -infinity) : cells_[at] == 0;
    }
    if (!is_zero) return false;
  }
  return true;
}

/// NaN if it cannot be trusted.
double Eliminator::sum_scaled(const double* log_tables) {
  double log_scale = exponentiate(log_tables);
  if (!std::isfinite(log_scale)) return NAN;
  double scale = 1;
  for (const Bucket& bucket : plan_.buckets) {
    const double least = is_link(bucket)
                             ? fill_link(bucket)
                             : with_states(bucket.states, [&](auto states) { return fill<states>(bucket); });
    const double* totals = totals_ + bucket.message;
    if (least < safe_total) [[unlikely]] {
      for (std::int32_t row = 0; row < bucket.rows; ++row) {
        if (totals[row] < safe_total && !is_impossible(bucket, row, log_tables)) return NAN;
      }
    }
    double largest = totals[0];
    for (std::int32_t row = 1; row < bucket.rows; ++row) largest = std::max(largest, totals[row]);
    if (largest == 0) return -infinity;
    if (bucket.first_parent < bucket.end_parent) {
      const double inverse = 1 / largest;
      for (std::int32_t row = 0; row < bucket.rows; ++row)
        cells_[bucket.message + row] = totals[row] * inverse;
    }
    scale *= largest;
    if (scale < safe_product || scale > 1 / safe_product) log_scale += std::log(std::exchange(scale, 1));
  }
  return log_scale + std::log(scale);
}

double Eliminator::sum_in_logs(const double* log_tables) {
  std::transform(log_tables, log_tables + plan_.table_cells(), cells_, or_impossible);
  double log_sum = 0;
  for (const Bucket& bucket : plan_.buckets) {
    for (std::int32_t row = 0; row < bucket.rows; ++row) {
      const std::span weights(weights_ + bucket.first_weight + row * bucket.states, bucket.states);
      double largest = std::numeric_limits<double>::lowest();
      for (std::int32_t state = 0; state < bucket.states; ++state) {
        weights[state] = 0;
        for (std::int32_t factor = bucket.first_factor; factor < bucket.end_factor; ++factor)
          weights[state] += cells_[cell(bucket, factor, row, state)];
        largest = std::max(largest, weights[state]);
      }
      double total = 0;
      for (double& weight : weights) total += weight = std::exp(weight - largest);
      totals_[bucket.message + row] = total;
      cells_[bucket.message + row] = largest + std::log(total);
    }
    if (bucket.first_parent == bucket.end_parent) log_sum += cells_[bucket.message];
  }
  return log_sum;
}

/// Shares the probability of each row of a bucket's message among the entries that made it.
template <std::int32_t States>
inline void Eliminator::spread(const Bucket& bucket) {
  const auto each_state = [&](auto visit) { for_states<States>(bucket.states, visit); };
  const graph::Elimination::Factor* factors = plan_.factors.data();
  std::array<double, States> registers;
  double* marginal = States > 0 ? registers.data() : by_state_;
  each_state([&](std::int32_t k) { marginal[k] = -0.0; });

  const bool is_root = bucket.first_parent == bucket.end_parent;
  const double* weights = weights_ + bucket.first_weight;
  for (std::int32_t row = 0; row < bucket.rows; ++row, weights += bucket.states) {
    // The division does not wait for the later bucket's result.
    const double share = (is_root ? 1 : probabilities_[bucket.message + row]) *
                         (1 / std::max(totals_[bucket.message + row], safe_total));
    each_state([&](std::int32_t k) { marginal[k] += share * weights[k]; });
    for (std::int32_t f = bucket.first_joint; f < bucket.end_factor; ++f) {
      double* entries = probabilities_ + factors[f].first + plan_.offsets[factors[f].first_offset + row];
      each_state([&](std::int32_t k) { entries[k * factors[f].stride] += share * weights[k]; });
    }
  }
  for (std::int32_t f = bucket.first_factor; f < bucket.first_joint; ++f)
    each_state(
        [&, entries = probabilities_ + factors[f].first](std::int32_t k) { entries[k] += marginal[k]; });
}

void Eliminator::spread_link(const Bucket& bucket) {
  double* shares = probabilities_ + bucket.message;
  for (std::int32_t row = 0; row < bucket.rows; ++row)
    shares[row] /= std::max(totals_[bucket.message + row], safe_total);
  const double* shared = weights_ + bucket.first_weight;
  const graph::Elimination::Factor& matrix = plan_.factors[bucket.first_joint];
  const double* entries = cells_ + matrix.first;
  multiply(kernels_, by_state_, entries, matrix.stride == 1, shares, bucket.states, bucket.rows);
  for (std::int32_t f = bucket.first_factor; f < bucket.first_joint; ++f)
    kernels_.add_scaled(probabilities_ + plan_.factors[f].first, &one, by_state_, shared, 1, bucket.states);
}

/// The links that end with bucket `last` and share its matrix, or as many as stay in cache.
std::span<const Eliminator::Bucket> Eliminator::like_links(std::size_t last) const {
  constexpr std::size_t most = 64;
  const auto precedes = [&](const Bucket& a, const Bucket& b) {
    if (!is_link(a) || a.states != b.states || a.rows != b.rows) return false;
    const auto& own = plan_.factors[a.first_joint];
    const auto& other = plan_.factors[b.first_joint];
    return own.first == other.first && own.stride == other.stride && a.message + a.rows == b.message;
  };
  std::size_t first = last;
  while (first > 0 && last - first + 1 < most && precedes(plan_.buckets[first - 1], plan_.buckets[first]))
    --first;
  return std::span(plan_.buckets).subspan(first, last - first + 1);
}

/// Each link gives its matrix an outer product of two vectors, and those of several are one matrix product.
void Eliminator::spread_to_matrix(std::span<const Bucket> links) {
  const Bucket& bucket = links.front();
  const graph::Elimination::Factor& matrix = plan_.factors[bucket.first_joint];
  std::size_t height = bucket.rows;
  std::size_t width = bucket.states;
  MatrixView left{probabilities_ + bucket.message, height};
  MatrixView right{weights_ + bucket.first_weight, height * width};
  if (matrix.stride != 1) {
    std::swap(left, right);
    std::swap(height, width);
  }
  double* out = probabilities_ + matrix.first;
  const double* entries = cells_ + matrix.first;
  if (links.size() == 1) return kernels_.add_scaled(out, left.data, entries, right.data, height, width);
  double* sums = totals_ + matrix.first;  // Only a table is shared, and it has no totals.
  multiply_matrices(kernels_, sums, left.transposed(), right, {height, links.size(), width});
  kernels_.add_scaled(out, &one, entries, sums, 1, height * width);
}

void Eliminator::marginals(double* out) {
  std::fill_n(probabilities_, plan_.cells, 0.0);
  for (std::size_t left = plan_.buckets.size(); left > 0;) {
    const Bucket& bucket = plan_.buckets[left - 1];
    if (is_link(bucket)) {
      const std::span<const Bucket> links = like_links(left - 1);
      std::for_each(links.rbegin(), links.rend(), [&](const Bucket& link) { spread_link(link); });
      spread_to_matrix(links);
      left -= links.size();
    } else {
      with_states(bucket.states, [&](auto states) { spread<states>(bucket); });
      --left;
    }
  }
  std::copy_n(probabilities_, plan_.table_cells(), out);
}

void Eliminator::draw(Rng& rng, std::span<double> states) const {
  for (auto bucket = plan_.buckets.rbegin(); bucket != plan_.buckets.rend(); ++bucket) {
    std::int32_t row = 0;
    for (std::int32_t i = bucket->first_parent; i < bucket->end_parent; ++i)
      row = row * plan_.states[plan_.parents[i]] + static_cast<std::int32_t>(states[plan_.parents[i]]);
    const double* weights = weights_ + bucket->first_weight + row * bucket->states;
    double total = totals_[bucket->message + row];
    if (is_link(*bucket)) {
      total = 0;
      for (std::int32_t k = 0; k < bucket->states; ++k)
        total += by_state_[k] =
            weights_[bucket->first_weight + k] * cells_[cell(*bucket, bucket->first_joint, row, k)];
      weights = by_state_;
    }
    // The total is reached by the same additions that made it, so the state drawn has some weight.
    const double target = rng.uniform() * total;
    std::int32_t state = 0;
    for (double reached = weights[0]; reached < target && state + 1 < bucket->states;)
      reached += weights[++state];
    states[bucket->variable] = state;
  }
}

}  // namespace bmi::exec
