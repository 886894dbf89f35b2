#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "bmi/output.hpp"
#include "output/figures.hpp"
#include "output/names.hpp"
#include "output/unicode.hpp"

// Written directly, with no tree in between: a result can hold a million quantities.

namespace bmi {
namespace {

/// Raised when a key is removed or changes its meaning; new keys leave it alone.
constexpr int format_version = 1;

std::string number(double value) { return std::isfinite(value) ? output::exact(value) : "null"; }

std::string boolean(bool value) { return value ? "true" : "false"; }

std::string quote(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') escaped += '\\';
    escaped += byte;
  }
  // A terminal's escapes are spelt as JSON's are, so the text is safe there and still reads back unchanged.
  return '"' + output::printable(escaped) + '"';
}

/// The punctuation of an object or an array.
struct Layout {
  std::string_view open;
  std::string_view between;
  std::string_view close;
};

constexpr Layout inline_object{"{", ", ", "}"};
constexpr Layout inline_array{"[", ", ", "]"};
constexpr Layout top_object{"{\n  ", ",\n  ", "\n}\n"};
constexpr Layout long_array{"[\n    ", ",\n    ", "\n  ]"};

class Object {
 public:
  explicit Object(Layout layout = inline_object) : layout_(layout) {}

  /// `key` needs no escapes, and `value` is JSON.
  Object& add(std::string_view key, std::string_view value) {
    text_ += text_.empty() ? layout_.open : layout_.between;
    text_.append("\"").append(key).append("\": ").append(value);
    return *this;
  }

  /// At least one key has been added.
  std::string close() { return std::move(text_.append(layout_.close)); }

 private:
  Layout layout_;
  std::string text_;
};

template <typename Item, typename Write>
std::string array(const std::vector<Item>& items, Layout layout, const Write& write) {
  if (items.empty()) return "[]";
  std::string text;
  for (const Item& item : items) text.append(text.empty() ? layout.open : layout.between).append(write(item));
  text += layout.close;
  return text;
}

Object result() {
  Object top(top_object);
  top.add("format", number(format_version)).add("version", quote(version()));
  return top;
}

std::string quantity_json(const Quantity& quantity, bool is_estimate) {
  Object object;
  object.add("name", quote(quantity.name))
      .add("variable", quote(quantity.variable))
      .add("index", array(quantity.index, inline_array, quote))
      .add("report", boolean(quantity.is_report))
      .add("condition", boolean(quantity.is_condition));
  if (is_estimate) {
    return object.add("estimate", number(quantity.estimate))
        .add("se", number(quantity.se))
        .add("lower", number(quantity.lower))
        .add("upper", number(quantity.upper))
        .close();
  }
  object.add("distribution", quantity.distribution.empty() ? "null" : quote(quantity.distribution))
      .add("mean", number(quantity.mean))
      .add("sd", number(quantity.sd))
      .add("mode", number(quantity.mode))
      .add("median", number(quantity.median))
      .add("lower", number(quantity.lower))
      .add("upper", number(quantity.upper))
      .add("mcse", number(quantity.mcse))
      .add("ess_bulk", number(quantity.ess_bulk))
      .add("ess_tail", number(quantity.ess_tail))
      .add("rhat", number(quantity.rhat));
  if (!quantity.probabilities.empty()) {
    Object by_value;
    for (const auto [value, p] : quantity.probabilities) by_value.add(output::exact(value), number(p));
    object.add("probabilities", by_value.close());
  }
  return object.close();
}

std::string input_json(const Input& input) {
  return Object().add("name", quote(input.name)).add("hash", quote(input.hash)).close();
}

std::string element_json(const Evaluation::Element& element) {
  return Object()
      .add("name", quote(element.name))
      .add("value", number(element.value))
      .add("gradient", number(element.gradient))
      .close();
}

}  // namespace

std::string to_json(const Fit& fit) {
  const bool is_estimate = output::gives_point_estimates(fit.method);
  Object top = result();
  top.add("method", quote(output::names_of(fit.method).key))
      .add("reason", quote(fit.reason))
      .add("trusted", boolean(fit.trusted))
      .add("prior_only", boolean(fit.prior_only))
      .add("warnings", array(fit.warnings, long_array, quote))
      .add("notes", array(fit.notes, long_array, quote))
      .add("log_evidence", number(fit.log_evidence))
      .add("log_evidence_error", number(fit.log_evidence_error));
  if (is_estimate) top.add("log_likelihood", number(fit.log_likelihood));
  return top.add("seed", std::to_string(fit.seed))
      .add("chains", std::to_string(fit.draws.chains))
      .add("draws", std::to_string(fit.draws.per_chain))
      .add("warmup", std::to_string(fit.warmup))
      .add("divergences", std::to_string(fit.divergences))
      .add("interval", number(fit.interval))
      .add("hdi", boolean(fit.hdi))
      .add("inputs", array(fit.inputs, long_array, input_json))
      .add("quantities",
           array(fit.quantities, long_array,
                 [&](const Quantity& quantity) { return quantity_json(quantity, is_estimate); }))
      .close();
}

std::string to_json(const Evaluation& evaluation) {
  return result()
      .add("log_density", number(evaluation.log_density))
      .add("notes", array(evaluation.notes, long_array, quote))
      .add("quantities", array(evaluation.quantities, long_array, element_json))
      .close();
}

}  // namespace bmi
