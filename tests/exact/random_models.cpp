#include "tests/exact/random_models.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/format.hpp"

namespace bmi::test {
namespace {

using Numbers = std::vector<double>;
using Point = std::span<const double>;
using std::lgamma;
using std::log;
using std::numbers::pi;

constexpr std::size_t rows = 6;

std::string any_of(const std::vector<std::string>& spellings, Rng& rng) {
  return spellings[rng() % spellings.size()];
}

double positive(Rng& rng) { return 0.5 + 2 * rng.uniform(); }
double real(Rng& rng) { return 2 * rng.normal(); }

template <typename Draw>
Numbers column(Draw draw, Rng& rng) {
  Numbers values(rows);
  for (double& value : values) value = static_cast<double>(draw(rng));
  return values;
}

std::string literal(const Numbers& values) {
  std::vector<std::string> words;
  for (const double value : values) words.push_back(format("{}", value));
  return format("[{}]", join(words));
}

std::string data(std::string_view name, const Numbers& values) {
  return format("data {}$ = {}\n", name, literal(values));
}

/// The rows of a matrix with two columns.
std::string pairs(const Numbers& first, const Numbers& second) {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < rows; ++i) words.push_back(literal({first[i], second[i]}));
  return format("[{}]", join(words));
}

/// A statement in which # stands for the row: on whole arrays, in a loop, or row by row in a shuffled order.
std::string for_each_row(const std::string& statement, Rng& rng) {
  const auto at = [&](const std::string& index) {
    std::string line;
    for (const char c : statement) line += c == '#' ? index : std::string(1, c);
    return line + "\n";
  };
  if (rng() % 3 == 0) return at("");
  if (rng() % 2 == 0) return format("for i in 1..{} {{\n{}}}\n", rows, at("[i]"));
  std::vector<std::string> lines;
  for (std::size_t row = 1; row <= rows; ++row)
    lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(rng() % row), at(format("[{}]", row)));
  return join(lines, "");
}

/// A column g of one to three levels, each of which occurs.
struct Levels {
  std::size_t count;
  Numbers labels;

  explicit Levels(Rng& rng)
      : count(1 + rng() % 3), labels(column([&](Rng& r) { return 1 + r() % count; }, rng)) {
    for (std::size_t k = 0; k < count; ++k) labels[2 * k] = static_cast<double>(count - k);
  }
  std::size_t of(std::size_t row) const { return static_cast<std::size_t>(labels[row]) - 1; }
};

double log_gamma_density(double x, double shape, double rate) {
  return shape * log(rate) - lgamma(shape) + (shape - 1) * log(x) - rate * x;
}

double log_dirichlet_density(Point x, Point alpha) {
  double total = 0;
  double result = 0;
  for (std::size_t k = 0; k < x.size(); ++k) {
    total += alpha[k];
    result += (alpha[k] - 1) * log(x[k]) - lgamma(alpha[k]);
  }
  return result + lgamma(total);
}

/// A sum of terms weight × (a·x - target)², held as the matrix of its normal equations with the targets last.
class SumOfSquares {
 public:
  explicit SumOfSquares(std::size_t size) : size_(size), products_(size + 1, Numbers(size + 1)) {}

  void add(Numbers a, double target, double weight) {
    a.push_back(target);
    for (std::size_t i = 0; i <= size_; ++i) {
      for (std::size_t j = 0; j <= size_; ++j) products_[i][j] += weight * a[i] * a[j];
    }
  }

  double least() const { return pivots().back(); }

  /// Of the normal that is proportional to exp(-precision × sum / 2).
  double log_density(Point x, double precision) const {
    const auto at = [&](std::size_t i) { return i < size_ ? x[i] : -1; };
    const Numbers diagonal = pivots();
    double result = precision * diagonal.back() / 2;
    for (std::size_t i = 0; i <= size_; ++i) {
      if (i < size_) result += log(precision * diagonal[i] / (2 * pi)) / 2;
      for (std::size_t j = 0; j <= size_; ++j) result -= precision * products_[i][j] * at(i) * at(j) / 2;
    }
    return result;
  }

 private:
  /// Those of Gaussian elimination.
  Numbers pivots() const {
    std::vector<Numbers> rest = products_;
    Numbers result;
    for (std::size_t k = 0; k <= size_; ++k) {
      result.push_back(rest[k][k]);
      for (std::size_t i = k + 1; i <= size_; ++i) {
        for (std::size_t j = k + 1; j <= size_; ++j) rest[i][j] -= rest[i][k] * rest[k][j] / rest[k][k];
      }
    }
    return result;
  }

  std::size_t size_;
  std::vector<Numbers> products_;
};

Piece chances(Rng& rng) {
  const Levels levels(rng);
  const std::array prior{positive(rng), positive(rng)};
  const Numbers y = column([](Rng& r) { return r() % 8; }, rng);
  std::vector alpha(levels.count, prior);
  for (std::size_t i = 0; i < rows; ++i) {
    alpha[levels.of(i)][0] += y[i];
    alpha[levels.of(i)][1] += 7 - y[i];
  }
  return {data("g", levels.labels) + data("y", y) + format("x$[g$] ~ beta({}, {})\n", prior[0], prior[1]),
          for_each_row(any_of({"y$# ~ binomial(7, x$[g$#])", "7 - y$# ~ binomial(7, 1 - x$[g$#])",
                               "y$# ~ binomial(p = inv_logit(logit(x$[g$#])), n = 7)",
                               "y$# ~ binomial(7, times(x$[g$#], 4) / 4)"},
                              rng),
                       rng),
          any_of({"miss$ ~ binomial(3, x$[1] / 2)", "miss$ ~ poisson(x$[1])", "miss$ ~ binomial(3, x$[1]^2)"},
                 rng),
          levels.count, [=](Point x) {
            double total = 0;
            for (std::size_t k = 0; k < x.size(); ++k)
              total += log_dirichlet_density(std::array{x[k], 1 - x[k]}, alpha[k]);
            return total;
          }};
}

/// Gamma rates, or their reciprocals. Each has counts over an exposure, waiting times and normal errors.
Piece rates(Rng& rng) {
  const Levels levels(rng);
  const double shape = positive(rng);
  const double rate = positive(rng);
  const Numbers c = column(positive, rng);
  const Numbers n = column([](Rng& r) { return r() % 5; }, rng);
  const Numbers t = column(positive, rng);
  const Numbers e = column(real, rng);
  std::vector updated(levels.count, std::pair(shape, rate));
  for (std::size_t i = 0; i < rows; ++i) {
    updated[levels.of(i)].first += n[i] + 1 + 0.5;
    updated[levels.of(i)].second += c[i] + t[i] + c[i] * e[i] * e[i] / 2;
  }
  const bool inverse = rng() % 2 == 0;
  const std::string prior =
      inverse
          ? format("inv_gamma({}, {})", shape, rate)
          : any_of({format("gamma({}, {})", shape, rate), format("gamma({}, scale = 1 / {})", shape, rate),
                    format("gamma({0}, mean = {0} / {1})", shape, rate)},
                   rng);
  std::string likelihoods;
  for (const std::vector<std::string>& spellings : std::vector<std::vector<std::string>>{
           {"n$# ~ poisson(c$# * {0})", "n$# ~ poisson(times({0}, c$#))",
            "n$# ~ poisson(exp(log({0}) + log(c$#)))"},
           {"t$# ~ exponential({0})", "t$# ~ exponential(mean = 1 / {0})", "t$# ~ gamma(1, {0})",
            "t$# ~ weibull(1, {0}^-1)", "exp(t$#) ~ pareto(1, {0})"},
           {"e$# ~ normal(0, precision = {0} * c$#)", "e$# ~ normal(0, var = 1 / c$# / {0})",
            "e$# ~ normal(0, 1 / sqrt(c$# * {0}))", "exp(e$#) ~ lognormal(0, ({0} * c$#)^-0.5)"}}) {
    const std::string statement =
        bmi::format(fmt::runtime(any_of(spellings, rng)), inverse ? "(1 / x$[g$#])" : "x$[g$#]");
    likelihoods.insert(rng() % 2 == 0 ? 0 : likelihoods.size(), for_each_row(statement, rng));
  }
  return {
      data("g", levels.labels) + data("c", c) + data("n", n) + data("t", t) + data("e", e) +
          format("x$[g$] ~ {}\n", prior),
      likelihoods,
      any_of({"miss$ ~ poisson(x$[1] + 0.1)", "miss$ ~ normal(0, x$[1])", "miss$ ~ gamma(x$[1], 1)"}, rng),
      levels.count, [=](Point x) {
        double total = 0;
        for (std::size_t k = 0; k < x.size(); ++k) {
          const auto [a, b] = updated[k];
          total +=
              inverse ? log_gamma_density(1 / x[k], a, b) - 2 * log(x[k]) : log_gamma_density(x[k], a, b);
        }
        return total;
      }};
}

Piece shares(Rng& rng) {
  const Levels levels(rng);
  const Numbers prior{positive(rng), positive(rng), positive(rng)};
  const Numbers y = column([](Rng& r) { return 1 + r() % 3; }, rng);
  std::vector alpha(levels.count, prior);
  for (std::size_t i = 0; i < rows; ++i) alpha[levels.of(i)][static_cast<std::size_t>(y[i]) - 1] += 1;
  return {data("g", levels.labels) + data("y", y) + format("x$[g$] ~ dirichlet({})\n", literal(prior)),
          for_each_row(
              any_of({"y$# ~ categorical(x$[g$#])", "y$# ~ categorical(times(x$[g$#], 2) / 2)"}, rng), rng),
          any_of({"miss$ ~ poisson(x$[1, 2])", "miss$ ~ binomial(3, x$[1, 1] * x$[1, 2])"}, rng),
          3 * levels.count, [=](Point x) {
            double total = 0;
            for (std::size_t k = 0; k < alpha.size(); ++k)
              total += log_dirichlet_density(x.subspan(3 * k, 3), alpha[k]);
            return total;
          }};
}

/// A line with an unknown variance v, which scales the prior of its coefficients too.
Piece regression(Rng& rng) {
  const double shape = 1 + positive(rng);
  const double scale = positive(rng);
  const double mean = real(rng);
  const double width = positive(rng);
  const Numbers u = column(real, rng);
  const Numbers y = column(real, rng);
  SumOfSquares squares(2);
  squares.add({1, 0}, mean, 1 / width);
  squares.add({0, 1}, mean, 1 / width);
  for (std::size_t i = 0; i < rows; ++i) squares.add({1, u[i]}, y[i], 1);
  const std::string prior =
      any_of({"b$[1..2] ~ normal({0}, var = {1} * v$)", "b$[1..2] ~ normal({0}, sqrt(v$) * sqrt({1}))",
              "b$ ~ mv_normal([{0}, {0}], v$ * identity(2) * {1})",
              "b$ ~ mv_normal([{0}, {0}], precision = identity(2) / {1} / v$)"},
             rng);
  const std::string line = any_of({"b$[1] + b$[2] * u$#", "times(u$#, b$[2]) + b$[1]", "X$# @ b$"}, rng);
  const std::string noise = any_of({"sqrt(v$)", "var = v$", "precision = 1 / v$"}, rng);
  return {data("u", u) + data("y", y) +
              format("X$ = {}\nv$ ~ inv_gamma({}, {})\n{}\n", pairs(Numbers(rows, 1), u), shape, scale,
                     bmi::format(fmt::runtime(prior), mean, width)),
          for_each_row(format("y$# ~ normal({}, {})", line, noise), rng),
          any_of({"miss$ ~ normal(b$[1], 1)", "miss$ ~ normal(b$[1], v$)",
                  "miss$ ~ normal(b$[1] + v$, var = v$)"},
                 rng),
          3, [=](Point x) {
            return log_gamma_density(1 / x[0], shape + rows / 2.0, scale + squares.least() / 2) -
                   2 * log(x[0]) + squares.log_density(x.subspan(1), 1 / x[0]);
          }};
}

/// Each node is normal about a random combination of earlier ones, and each outcome about two nodes.
Piece network(Rng& rng) {
  const std::size_t size = 2 + rng() % 5;
  SumOfSquares squares(size);
  std::string priors;
  for (std::size_t node = 0; node < size; ++node) {
    const double offset = real(rng);
    const double sd = positive(rng);
    Numbers row(size);
    row[node] = 1;
    std::string mean = format("{}", offset);
    for (std::size_t parent = 0; parent < node; ++parent) {
      if (rng() % 2 == 0) continue;
      row[parent] = rng.normal();
      mean = bmi::format(fmt::runtime(any_of({"{0} - {1} * x$[{2}]", "times(x$[{2}], -({1})) + ({0})"}, rng)),
                         mean, row[parent], parent + 1);
    }
    squares.add(row, offset, 1 / (sd * sd));
    priors += format("x$[{}] ~ normal({}, {})\n", node + 1, mean,
                     bmi::format(fmt::runtime(any_of({"{}", "var = {}^2", "precision = {}^-2"}, rng)), sd));
  }
  const auto any_node = [&](Rng& r) { return 1 + r() % size; };
  const Numbers j = column(any_node, rng);
  const Numbers k = column(any_node, rng);
  const Numbers c = column(real, rng);
  const Numbers y = column(real, rng);
  for (std::size_t i = 0; i < rows; ++i) {
    Numbers row(size);
    row[static_cast<std::size_t>(j[i]) - 1] += c[i];
    row[static_cast<std::size_t>(k[i]) - 1] -= 1;
    squares.add(row, y[i], 4);
  }
  return {data("j", j) + data("k", k) + data("c", c) + data("y", y) + priors,
          for_each_row(any_of({"y$# ~ normal(c$# * x$[j$#] - x$[k$#], 0.5)",
                               "exp(-y$#) ~ lognormal(x$[k$#] - times(x$[j$#], c$#), 0.5)"},
                              rng),
                       rng),
          any_of({"miss$ ~ normal(x$[1] * x$[2], 1)", "miss$ ~ student_t(30, x$[1], 1)",
                  "miss$ ~ normal(abs(x$[2]), 1)", "miss$ ~ uniform(x$[1] * x$[1] - 1, x$[1] * x$[1] + 1)"},
                 rng),
          size, [=](Point x) { return squares.log_density(x, 1); }};
}

/// For each level, a covariance or precision matrix of two outcomes, and their mean.
Piece means_and_covariances(Rng& rng) {
  const Levels levels(rng);
  const double df = 2 + positive(rng);
  const double weight = positive(rng);
  const std::array y{column(real, rng), column(real, rng)};
  struct Sums {
    double count;
    std::array<double, 2> first{};
    std::array<double, 4> second{1, 0, 0, 1};
  };
  std::vector sums(levels.count, Sums{weight});
  for (std::size_t i = 0; i < rows; ++i) {
    Sums& own = sums[levels.of(i)];
    own.count += 1;
    for (std::size_t a = 0; a < 2; ++a) own.first[a] += y[a][i];
    for (std::size_t a = 0; a < 4; ++a) own.second[a] += y[a / 2][i] * y[a % 2][i];
  }
  const bool inverse = rng() % 2 == 0;
  const std::string priors = bmi::format(
      fmt::runtime(
          inverse
              ? "S$[g$] ~ inv_wishart({}, identity(2))\nm$[g$] ~ mv_normal(zeros(2), S$[g$] / {})\n"
              : "S$[g$] ~ wishart({}, identity(2))\nm$[g$] ~ mv_normal(zeros(2), precision = {} * S$[g$])\n"),
      df, weight);
  return {data("g", levels.labels) + format("data Y$ = {}\n", pairs(y[0], y[1])) + priors,
          for_each_row(format("Y$# ~ mv_normal(m$[g$#], {} = S$[g$#])", inverse ? "cov" : "precision"), rng),
          any_of({"miss$ ~ normal(m$[1, 1], 1)", "miss$ ~ normal(0, S$[1, 1, 1])"}, rng), 6 * levels.count,
          [=](Point x) {
            double total = 0;
            for (std::size_t k = 0; k < sums.size(); ++k) {
              const auto& [count, first, second] = sums[k];
              const Point s = x.subspan(4 * k, 4);
              const Point m = x.subspan(4 * sums.size() + 2 * k, 2);
              const double det = s[0] * s[3] - s[1] * s[2];
              const Numbers precision = inverse ? Numbers{s[3] / det, -s[1] / det, -s[2] / det, s[0] / det}
                                                : Numbers(s.begin(), s.end());
              std::array<double, 4> scatter{};
              for (std::size_t a = 0; a < 4; ++a) {
                scatter[a] = second[a] - first[a / 2] * first[a % 2] / count;
                const double apart = (m[a / 2] - first[a / 2] / count) * (m[a % 2] - first[a % 2] / count);
                total -= precision[a] * (scatter[a] + count * apart) / 2;
              }
              const double n = df + count - weight;
              total += n / 2 * log((scatter[0] * scatter[3] - scatter[1] * scatter[2]) / 4) - log(pi) / 2 -
                       lgamma(n / 2) - lgamma((n - 1) / 2) + log(count / (2 * pi)) +
                       (inverse ? -(n + 4) : n - 2) / 2 * log(det);
            }
            return total;
          }};
}

/// Poisson totals, of which each member was seen with a known chance.
Piece totals(Rng& rng) {
  const Numbers rate = column(positive, rng);
  const Numbers p = column([](Rng& r) { return r.uniform(); }, rng);
  const Numbers y = column([](Rng& r) { return r() % 5; }, rng);
  return {data("r", rate) + data("p", p) + data("y", y) + "N$ ~ poisson(r$)\n",
          for_each_row(
              any_of({"y$# ~ binomial(N$#, p$#)", "y$# ~ binomial(p = p$#, n = times(1, N$#))"}, rng), rng),
          any_of({"miss$ ~ binomial(N$[1], 0.5)", "miss$ ~ poisson(N$[2])"}, rng), rows, [=](Point x) {
            double total = 0;
            for (std::size_t i = 0; i < rows; ++i) {
              const double unseen = rate[i] * (1 - p[i]);
              total += (x[i] - y[i]) * log(unseen) - unseen - lgamma(x[i] - y[i] + 1);
            }
            return total;
          }};
}

}  // namespace

Piece random_piece(Rng& rng) {
  constexpr std::array families{chances, rates, shares, regression, network, means_and_covariances, totals};
  Piece piece = families[rng() % families.size()](rng);
  piece.near_miss = format("data miss$ = 1\n{}\n", piece.near_miss);
  return piece;
}

}  // namespace bmi::test
