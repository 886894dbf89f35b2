#include "data/catalogue.hpp"

#include <bit>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "data/binder.hpp"
#include "data/csv/table.hpp"
#include "data/given.hpp"

namespace bmi::data {
namespace {

std::uint64_t hash_column(std::uint64_t hash, const Column& column) {
  hash = hash_mix(hash, hash_bytes(column.header()));
  for (const std::size_t length : column.shape()) hash = hash_mix(hash, length);
  if (const Values values = column.numbers()) {
    for (const double value : *values) hash = hash_mix(hash, std::bit_cast<std::uint64_t>(value));
    return hash;
  }
  const Labels labels = column.labels();
  for (const std::string& level : labels.levels) hash = hash_mix(hash, hash_bytes(level));
  for (const std::int32_t code : labels.codes) hash = hash_mix(hash, code);
  return hash;
}

std::string hexadecimal(std::uint64_t hash) { return format("{:016x}", hash); }

}  // namespace

void Catalogue::add(File file) { files_.push_back(std::make_shared<const File>(std::move(file))); }

void Catalogue::give(ColumnPtr column) {
  const std::string name = column->header();
  given_[name] = std::move(column);
}

ColumnPtr Catalogue::seen(ColumnPtr column) const {
  for (const View& view : views_) column = view(column);
  return column;
}

std::vector<Binding> Catalogue::bind(std::span<const std::vector<Request>> statements) const {
  std::vector<Binding> bindings = bind_statements(files_, given_, statements);
  std::vector<ColumnPtr> singles;  // The columns of a matrix are converted straight into it.
  for (std::size_t i = 0; i < statements.size(); ++i) {
    for (std::size_t k = 0; k < statements[i].size(); ++k) {
      if (statements[i][k].kind != Request::Kind::columns)
        singles.insert(singles.end(), bindings[i][k].begin(), bindings[i][k].end());
    }
  }
  convert_together(singles);
  for (Binding& binding : bindings) {
    for (std::vector<ColumnPtr>& columns : binding) {
      for (ColumnPtr& column : columns) column = seen(std::move(column));
    }
  }
  return bindings;
}

std::vector<ColumnPtr> Catalogue::columns() const {
  std::vector<ColumnPtr> all;
  for (const auto& file : files_) {
    for (const Entry& entry : file->entries) {
      if (entry.column) all.push_back(seen(entry.column));
    }
  }
  for (const auto& [name, column] : given_) all.push_back(seen(column));
  return all;
}

ColumnPtr Catalogue::find(std::string_view name) const {
  if (const auto given = given_.find(name); given != given_.end()) return seen(given->second);
  for (const auto& file : files_) {
    for (const Entry& entry : file->entries) {
      if (entry.header == name) return seen(usable_column(entry));
    }
  }
  return nullptr;
}

std::vector<Input> Catalogue::inputs() const {
  std::vector<Input> all;
  for (const auto& file : files_) all.push_back({file->source->name, hexadecimal(file->hash)});
  if (given_.empty()) return all;
  std::uint64_t hash = 0;
  for (const auto& [name, column] : given_) hash = hash_column(hash, *seen(column));
  all.push_back({std::string(given_origin), hexadecimal(hash)});
  return all;
}

}  // namespace bmi::data
