#include "bmi/data.hpp"

#include <utility>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "data/catalogue.hpp"
#include "data/csv/table.hpp"
#include "data/given.hpp"
#include "data/json/json.hpp"
#include "data/text.hpp"

namespace bmi {
namespace {

using data::Catalogue;

void refuse_if_too_large(const Source& file) {
  if (file.text.size() <= data::max_file_bytes) return;
  fail(Location{.file = file.name}, "this file is too large: the limit is 2 GiB",
       "leave out the columns that the model does not use");
}

std::shared_ptr<const Source> as_text(Source bytes, const std::string& encoding, std::string_view hint) {
  refuse_if_too_large(bytes);
  auto text = std::make_shared<const Source>(data::decode(std::move(bytes), encoding, hint));
  refuse_if_too_large(*text);
  return text;
}

std::shared_ptr<Catalogue> with_given(const Catalogue& before, const std::vector<data::ColumnPtr>& columns) {
  auto after = std::make_shared<Catalogue>(before);
  for (const data::ColumnPtr& column : columns) after->give(column);
  return after;
}

std::shared_ptr<Catalogue> with_file(const Catalogue& before, data::File file) {
  auto after = std::make_shared<Catalogue>(before);
  after->add(std::move(file));
  return after;
}

void refuse_misfit(const std::string& name, std::size_t size, const Shape& shape) {
  double product = 1;  // A product of integers could wrap round to `size`.
  for (const std::size_t length : shape) product *= static_cast<double>(length);
  if (product == static_cast<double>(size)) return;
  fail_usage(
      format("{} has {}, which does not fit its shape", data::in_quotes(name), count_of(size, "value")));
}

}  // namespace

DataFrame::DataFrame(std::string name) : name_(std::move(name)) {}

DataFrame& DataFrame::add(std::string header, std::vector<double> values) {
  Shape shape{values.size()};
  return add(data::given_numbers(std::move(header), std::move(values), std::move(shape)));
}

DataFrame& DataFrame::add(std::string header, std::span<const double> values,
                          std::shared_ptr<const void> owner) {
  return add(data::borrowed_numbers(std::move(header), values, {values.size()}, std::move(owner)));
}

DataFrame& DataFrame::add(std::string header, const std::vector<std::string>& labels) {
  return add(data::given_labels(std::move(header), labels));
}

DataFrame& DataFrame::add(std::string header, Categorical labels) {
  return add(data::given_categorical(std::move(header), std::move(labels)));
}

DataFrame& DataFrame::add(data::ColumnPtr column) {
  if (!columns_.empty() && column->shape() != columns_.front()->shape()) {
    fail(Location{.file = name_},
         format("{} has {}, but {} has {}", data::in_quotes(column->header()),
                count_of(column->shape()[0], "row"), data::in_quotes(columns_.front()->header()),
                columns_.front()->shape()[0]),
         "put columns of another length in a table of their own");
  }
  columns_.push_back(std::move(column));
  return *this;
}

Data::Data() : catalogue_(std::make_shared<const Catalogue>()) {}

Data::Data(Catalogue catalogue) : catalogue_(std::make_shared<const Catalogue>(std::move(catalogue))) {}

Data& Data::read(std::string bytes, std::string name, const ReadOptions& options) {
  constexpr std::size_t bytes_worth_a_thread = 1U << 20U;
  Source source{std::move(name), std::move(bytes)};
  refuse_if_too_large(source);
  data::File file;
  bool is_decoded = false;
  parallel_for(2, source.text.size() < bytes_worth_a_thread ? 1 : options.threads, [&](std::size_t task) {
    if (task == 0) file.hash = hash_bytes(source.text);
    if (task == 1) is_decoded = data::is_decoded(source.text, options.encoding);
  });
  file.source = is_decoded
                    ? std::make_shared<const Source>(std::move(source))
                    : as_text(std::move(source), options.encoding,
                              "name its encoding, as in --encoding windows-1252 or --encoding utf-16; save a "
                              "spreadsheet as CSV, and unpack a compressed file");
  const data::MissingWords missing(options.missing);
  file.entries = data::is_json(file.source->text) ? data::read_json(file.source, missing)
                                                  : data::read_table(file.source, missing, options.threads);
  catalogue_ = with_file(*catalogue_, std::move(file));
  return *this;
}

Data& Data::add(const DataFrame& frame) {
  catalogue_ = with_file(*catalogue_, data::given_table(frame.name_, frame.columns_));
  return *this;
}

Data& Data::set(std::string name, double value) { return set(std::move(name), {value}, Shape()); }

Data& Data::set(std::string name, std::vector<double> values) {
  Shape shape{values.size()};
  return set(std::move(name), std::move(values), std::move(shape));
}

Data& Data::set(std::string name, std::vector<double> values, std::vector<std::size_t> shape) {
  refuse_misfit(name, values.size(), shape);
  catalogue_ =
      with_given(*catalogue_, {data::given_numbers(std::move(name), std::move(values), std::move(shape))});
  return *this;
}

Data& Data::set(std::string name, std::span<const double> values, std::vector<std::size_t> shape,
                std::shared_ptr<const void> owner) {
  refuse_misfit(name, values.size(), shape);
  catalogue_ = with_given(
      *catalogue_, {data::borrowed_numbers(std::move(name), values, std::move(shape), std::move(owner))});
  return *this;
}

Data& Data::set(std::string name, const std::vector<std::string>& labels) {
  catalogue_ = with_given(*catalogue_, {data::given_labels(std::move(name), labels)});
  return *this;
}

Data& Data::set(std::string name, Categorical labels) {
  catalogue_ = with_given(*catalogue_, {data::given_categorical(std::move(name), std::move(labels))});
  return *this;
}

Data& Data::assign(std::string_view assignments) {
  try {
    const auto text = as_text({std::string(data::given_origin), std::string(assignments)}, "UTF-8", "");
    const auto columns = data::read_assignments(text, data::MissingWords(ReadOptions().missing));
    const auto after = with_given(*catalogue_, columns);
    for (const data::ColumnPtr& column : columns) after->mark_assigned(column->header());
    catalogue_ = after;
  } catch (const Error& error) {
    throw Error(Error::Kind::usage, error.diagnostic());
  }
  return *this;
}

}  // namespace bmi
