#include "data/levels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/allowance.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

struct Level {
  std::string text;
  double number;
  std::size_t spelling;
};

void sort(std::vector<Level>& levels) {
  const bool by_value =
      std::ranges::none_of(levels, [](const Level& level) { return std::isnan(level.number); });
  std::ranges::sort(levels, [&](const Level& a, const Level& b) {
    stop_if_asked();
    return by_value && a.number != b.number ? a.number < b.number : a.text < b.text;
  });
}

/// `codes` are of spellings, of which there are so many. Those that have no level are missing.
Labels labels_of(std::vector<Level> levels, Positions codes, std::size_t spellings) {
  Labels labels{.codes = std::move(codes)};
  Positions places(spellings, -1);
  for (Level& level : levels) {
    if (labels.levels.empty() || labels.levels.back() != level.text) {
      labels.levels.push_back(std::move(level.text));
      labels.numbers.push_back(level.number);
    }
    places[level.spelling] = static_cast<std::int32_t>(labels.levels.size() - 1);
  }
  for (std::int32_t& code : labels.codes) code = places[code];
  return labels;
}

}  // namespace

Labels labels_from(Spellings spellings, const Meaning& meaning, char decimal_mark) {
  const Interruptible interruptible;
  std::vector<Level> levels;
  levels.reserve(spellings.distinct.size());
  std::string scratch;
  for (std::size_t spelling = 0; spelling < spellings.distinct.size(); ++spelling) {
    stop_if_asked();
    const auto [text, kind] = meaning(spellings.distinct.key(spelling), scratch);
    if (kind == Cell::Kind::missing) continue;
    const double number = read_number(text, decimal_mark).value_or(std::numeric_limits<double>::quiet_NaN());
    levels.push_back({composed(std::string(text)), number, spelling});
  }
  sort(levels);
  return labels_of(std::move(levels), std::move(spellings.codes), spellings.distinct.size());
}

Labels labels_among(const Labels& all, Positions codes, Order order) {
  std::vector<Level> levels;
  Numbering distinct;
  for (std::int32_t& code : codes) {
    const std::size_t seen = distinct.size();
    const std::int32_t own = distinct.number_of(std::span(&code, 1));
    if (distinct.size() > seen && code >= 0) levels.push_back({all.levels[code], all.numbers[code], seen});
    code = own;
  }
  if (order == Order::sorted) {
    sort(levels);
  } else {
    std::ranges::sort(levels, {}, [&](const Level& level) { return distinct.words(level.spelling)[0]; });
  }
  return labels_of(std::move(levels), std::move(codes), distinct.size());
}

}  // namespace bmi::data
