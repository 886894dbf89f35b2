#include "data/json/json.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/diagnostic.hpp"
#include "data/cell_column.hpp"
#include "data/json/json_reader.hpp"
#include "data/text.hpp"

namespace bmi::data {
namespace {

struct Document {
  std::shared_ptr<const Source> source;
  MissingWords missing;
  bool is_table = false;
};

using DocumentPtr = std::shared_ptr<const Document>;

class JsonColumn final : public CellColumn {
 public:
  JsonColumn(std::string key, JsonValue value, DocumentPtr document)
      : CellColumn(std::move(key), std::move(value.shape)),
        elements_(std::move(value.elements)),
        document_(std::move(document)) {}

  const std::string& origin() const override { return document_->source->name; }
  const void* table() const override { return document_->is_table ? document_.get() : nullptr; }
  Location locate(std::size_t element) const override { return span(element).locate(); }

 private:
  Span span(std::size_t element) const {
    return {document_->source.get(), elements_[element].begin, elements_[element].end};
  }

  Cell cell(std::size_t element, std::string& scratch) const override {
    const std::string_view token = span(element).text();
    const bool is_string = token.starts_with('"');
    const std::string_view text = trimmed(is_string ? string_content(token, scratch) : token);
    if (token == "null" || text == "NaN") return {text, Cell::Kind::missing};
    return document_->missing.classify(text, is_string);
  }

  std::vector<Token> elements_;
  DocumentPtr document_;
};

Entry make_entry(const std::string& key, Span where, JsonValue value, const DocumentPtr& document) {
  if (!value.flaw) return {key, where, std::make_shared<const JsonColumn>(key, std::move(value), document)};
  value.flaw->message = format("{} {}", in_quotes(key), value.flaw->message);
  return {key, where, nullptr, std::move(*value.flaw)};
}

std::vector<Entry> read_object(JsonReader& reader, const DocumentPtr& document) {
  std::vector<Entry> entries;
  reader.object([&](const std::string& key, Span where) {
    entries.push_back(make_entry(key, where, reader.value(), document));
  });
  return entries;
}

/// The columns of an array of records. A record that lacks a key is missing there.
class RecordTable {
 public:
  void read_row(JsonReader& reader) {
    if (reader.peek() != '{') reader.expected("a record", R"(write {"y": [1, 2]} or [{"y": 1}, {"y": 2}])");
    const Span start = reader.here();
    rows_.push_back(start.begin);
    reader.object([&](const std::string& key, Span where) { add(key, where, reader.value()); });

    // Mostly absent keys would take memory out of all proportion to the file.
    constexpr std::size_t always_affordable = 10'000'000;
    if (rows_.size() * fields_.size() > std::max(always_affordable, start.source->text.size())) {
      fail(start, format("the records so far have {} different keys", fields_.size()),
           "give every record the same keys");
    }
  }

  std::vector<Entry> finish(const DocumentPtr& document) {
    std::vector<Entry> entries;
    for (Field& field : fields_) {
      pad(field, rows_.size());
      field.cells.shape = {rows_.size()};
      entries.push_back(make_entry(field.key, field.where, std::move(field.cells), document));
    }
    return entries;
  }

 private:
  struct Field {
    std::string key;
    Span where;
    JsonValue cells;
  };

  void pad(Field& field, std::size_t rows) const {
    std::vector<Token>& cells = field.cells.elements;
    while (cells.size() < rows) cells.push_back({rows_[cells.size()], rows_[cells.size()]});
  }

  void add(const std::string& key, Span where, const JsonValue& value) {
    const auto [place, is_new] = places_.try_emplace(key, fields_.size());
    if (is_new) fields_.push_back({key, where});
    Field& field = fields_[place->second];
    if (field.cells.flaw) return;
    if (field.cells.elements.size() == rows_.size()) {
      field.cells.flaw = Flaw{where, "appears twice in this record", "remove one of them"};
    } else if (value.flaw || !value.shape.empty()) {
      field.cells.flaw =
          Flaw{where, "holds more than one value in this record", "give each value a key of its own"};
    } else {
      pad(field, rows_.size() - 1);
      field.cells.elements.push_back(value.elements.front());
    }
  }

  std::vector<Offset> rows_;
  std::vector<Field> fields_;
  std::unordered_map<std::string, std::size_t> places_;
};

/// Whether a name such as `u[1,2]` has a comma outside its brackets.
bool has_loose_comma(std::string_view name) {
  return name.substr(0, name.find('[')).find(',') != std::string_view::npos ||
         name.find(',', name.rfind(']') + 1) != std::string_view::npos;
}

}  // namespace

bool is_json(std::string_view text) {
  text = trimmed(text);
  // JSON under a comment or a code fence is refused as JSON, with a message that fits.
  while ((text.starts_with('#') || text.starts_with("//") || text.starts_with("```")) &&
         text.find('\n') != std::string_view::npos) {
    text = trimmed(text.substr(text.find('\n')));
  }
  // A header or a title may also start with a bracket, as in `[mg],x`.
  return text.starts_with('{') ||
         (text.starts_with('[') && (text.ends_with(']') || trimmed(text.substr(1)).starts_with('{')));
}

std::vector<Entry> read_json(const std::shared_ptr<const Source>& source, const MissingWords& missing) {
  JsonReader reader(*source);
  const auto document = std::make_shared<const Document>(Document{source, missing, reader.peek() == '['});
  std::vector<Entry> entries;
  if (document->is_table) {
    RecordTable table;
    reader.array([&] { table.read_row(reader); });
    entries = table.finish(document);
  } else {
    if (reader.peek() != '{') reader.expected("'{'");
    entries = read_object(reader, document);
  }
  if (reader.peek() != '\0') {
    reader.expected("the end of the file", "several records go in one array: [{...}, {...}]");
  }
  return entries;
}

std::vector<ColumnPtr> read_assignments(const std::shared_ptr<const Source>& source,
                                        const MissingWords& missing) {
  const auto document = std::make_shared<const Document>(Document{source, missing});
  JsonReader reader(*source, JsonReader::Words::labels);
  std::vector<ColumnPtr> columns;
  do {
    const std::string_view rest = reader.here(source->text.size()).text();
    const std::size_t equals = rest.find('=');
    const std::string name(trimmed(rest.substr(0, equals)));
    if (equals == std::string_view::npos || name.empty() || has_loose_comma(name)) {
      reader.expected("name=value", "write several values in brackets, as in y=[1.2,0.7]");
    }
    reader.skip(equals + 1);
    const Entry entry = make_entry(name, {}, reader.value(), document);
    if (!entry.column) fail(entry.flaw.where, entry.flaw.message, entry.flaw.hint);
    columns.push_back(entry.column);
    if (reader.peek() == ',') {
      reader.skip(1);
    } else if (reader.peek() != '\0') {
      reader.expected("','");
    }
  } while (reader.peek() != '\0');
  return columns;
}

}  // namespace bmi::data
