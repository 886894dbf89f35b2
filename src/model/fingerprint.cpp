#include "model/fingerprint.hpp"

#include <bit>
#include <cmath>

#include "base/hash.hpp"
#include "data/csv/table.hpp"
#include "model/lowering/data_statements.hpp"
#include "model/lowering/ranked.hpp"
#include "syntax/essence.hpp"

namespace bmi::model {
namespace {

std::uint64_t with_text(std::uint64_t hash, std::string_view text) {
  return hash_mix(hash, hash_bytes(text));
}

/// By its values alone, so that neither the file's name nor its format matters.
std::uint64_t with_column(std::uint64_t hash, const data::Column& column) {
  for (const std::size_t length : column.shape()) hash = hash_mix(hash, length);
  if (const Values numbers = column.numbers()) {
    constexpr std::uint64_t missing = ~std::uint64_t{0};
    for (const double x : *numbers)
      hash = hash_mix(hash, std::isnan(x) ? missing : std::bit_cast<std::uint64_t>(x + 0.0));
    return hash;
  }
  const data::Labels labels = column.labels();
  for (const std::string& level : labels.levels) hash = with_text(hash, level);
  for (const std::int32_t code : labels.codes) hash = hash_mix(hash, static_cast<std::uint64_t>(code));
  return hash;
}

}  // namespace

double fingerprint(const syntax::Program& program, const data::Catalogue& catalogue) {
  Context context{program, catalogue};
  bind_columns(context);
  std::map<std::string, std::span<const data::ColumnPtr>> columns;
  std::set<std::string> ranked;
  for (const auto& [statement, binding] : context.bindings) {
    for (std::size_t i = 0; i < binding.size(); ++i) {
      const syntax::DataStatement::Item& item = statement->items[i];
      columns[item.name.text] = binding[i];
      if (listed_levels(item)) ranked.insert(item.name.text);
    }
  }

  const syntax::Essence essence = syntax::essence_of(program);
  std::uint64_t hash = with_text(0, essence.text);
  for (const auto& [name, written] : essence.data) {
    hash = with_text(hash, name);
    if (columns[name].empty() || ranked.contains(name)) hash = with_text(hash, written);
    data::convert_together(columns[name]);
    for (const data::ColumnPtr& column : columns[name]) hash = with_column(hash, *column);
  }
  constexpr std::uint64_t least = 100'000'000'000'000;
  return static_cast<double>(least + hash % (9 * least));
}

}  // namespace bmi::model
