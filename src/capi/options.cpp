#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <stop_token>

#include "bmi/memory.hpp"
#include "capi/inputs.hpp"

struct bmi_stop {
  mutable std::stop_source source;
};

namespace bmi::capi {
namespace {

/// An option's value as it was written, which takes the type of the field that it is stored in.
struct Written {
  std::string_view option;
  std::string_view text;

  [[noreturn]] void refuse_as_not(std::string_view kind) const {
    refuse(std::string(option) + " takes " + std::string(kind) + ", not '" + std::string(text) + "'");
  }

  template <typename Number>
  void store(Number& number) const {
    Number parsed{};
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), parsed);
    if (fault == std::errc::result_out_of_range) {
      refuse(std::string(option) + " is out of range: " + std::string(text));
    }
    if (fault != std::errc{} || end != text.data() + text.size()) {
      refuse_as_not(std::is_floating_point_v<Number> ? "a number"
                    : std::is_signed_v<Number>       ? "a whole number"
                                                     : "a whole number from 0 up");
    }
    number = parsed;
  }

  void store(bool& is_on) const {
    if (text != "true" && text != "1" && text != "false" && text != "0") refuse_as_not("true or false");
    is_on = text == "true" || text == "1";
  }

  void store(std::string& word) const { word = text; }

  template <typename T>
  void store(std::optional<T>& field) const {
    field = as<T>();
  }

  template <typename T>
  void store(std::vector<T>& list, char separator = ',') const {
    std::vector<T> items;
    for (std::size_t first = 0; !text.empty() && first <= text.size();) {
      const std::size_t end = std::min(text.find(separator, first), text.size());
      items.push_back(Written{option, text.substr(first, end - first)}.as<T>());
      first = end + 1;
    }
    list = std::move(items);
  }

  template <typename T>
  T as() const {
    T value{};
    store(value);
    return value;
  }
};

struct Setter {
  std::string_view name;
  void (*set)(bmi_options& all, Written value);
};

// clang-format off
constexpr Setter setters[] = {
    {"all",             [](bmi_options& all, Written value) { value.store(all.table.all); }},
    {"chains",          [](bmi_options& all, Written value) { value.store(all.fitting.chains); }},
    {"colour",          [](bmi_options& all, Written value) { value.store(all.table.colour); }},
    {"draws",           [](bmi_options& all, Written value) { value.store(all.fitting.draws); }},
    {"encoding",        [](bmi_options& all, Written value) { value.store(all.reading.encoding); }},
    {"evidence",        [](bmi_options& all, Written value) { value.store(all.fitting.evidence); }},
    {"evidence_method", [](bmi_options& all, Written value) {
                          all.fitting.evidence_method = evidence_method_named(value.text); }},
    {"hdi",             [](bmi_options& all, Written value) { value.store(all.fitting.hdi); }},
    {"interval",        [](bmi_options& all, Written value) { value.store(all.fitting.interval); }},
    {"keep",            [](bmi_options& all, Written value) { value.store(all.fitting.keep); }},
    {"keep_draws",      [](bmi_options& all, Written value) { value.store(all.fitting.draw_exact); }},
    {"level",           [](bmi_options& all, Written value) { value.store(all.calibration.level); }},
    {"max_depth",       [](bmi_options& all, Written value) { value.store(all.fitting.nuts.max_depth); }},
    {"max_memory",      [](bmi_options& all, Written value) {
                          all.fitting.max_memory = max_memory_named(value.text); }},
    {"max_refits",      [](bmi_options& all, Written value) { value.store(all.comparing.max_refits); }},
    {"max_seconds",     [](bmi_options& all, Written value) { value.store(all.fitting.max_seconds); }},
    {"method",          [](bmi_options& all, Written value) { all.fitting.method = method_named(value.text); }},
    {"missing",         [](bmi_options& all, Written value) { value.store(all.reading.missing); }},
    {"no_rewrite",      [](bmi_options& all, Written value) { value.store(all.fitting.no_rewrite); }},
    {"prior_odds",      [](bmi_options& all, Written value) { value.store(all.comparing.prior_odds, ':'); }},
    {"replicates",      [](bmi_options& all, Written value) { value.store(all.calibration.replicates); }},
    {"rows",            [](bmi_options& all, Written value) { value.store(all.calibration.simulation.rows); }},
    {"seed",            [](bmi_options& all, Written value) { value.store(all.fitting.seed); }},
    {"target_accept",   [](bmi_options& all, Written value) { value.store(all.fitting.nuts.target_accept); }},
    {"threads",         [](bmi_options& all, Written value) {
                          all.fitting.threads = all.reading.threads = value.as<int>(); }},
    {"warmup",          [](bmi_options& all, Written value) { value.store(all.fitting.warmup); }},
};
// clang-format on

void set_by_name(bmi_options* options, const char* name, std::string_view value) {
  const Setter setter = choose(setters, "option", require_text(name, "name"));
  setter.set(require(options, "options"), {setter.name, value});
}

}  // namespace

const bmi_options& or_defaults(const bmi_options* options) {
  static const bmi_options defaults{};
  return options ? *options : defaults;
}

}  // namespace bmi::capi

using namespace bmi;
using namespace bmi::capi;

bmi_options* bmi_options_new(bmi_error** error) {
  return attempt(error, [] { return new bmi_options(); });
}

void bmi_options_free(bmi_options* options) { delete options; }

bool bmi_options_set(bmi_options* options, const char* name, const char* value, bmi_error** error) {
  return attempt(error, [&] { set_by_name(options, name, require_text(value, "value")); });
}

bool bmi_options_set_number(bmi_options* options, const char* name, double value, bmi_error** error) {
  return attempt(error, [&] {
    // Any double fits without an exponent, which a whole number may not have.
    std::array<char, 400> digits{};
    char* const end = std::to_chars(digits.data(), &digits.back(), value, std::chars_format::fixed).ptr;
    set_by_name(options, name, {digits.data(), end});
  });
}

bool bmi_options_set_progress(bmi_options* options, bmi_progress_fn callback, void* context,
                              bmi_error** error) {
  return attempt(error, [&] {
    auto& listener = require(options, "options").fitting.on_progress;
    listener = nullptr;
    if (!callback) return;
    listener = [callback, context](const Progress& progress) {
      callback(context, std::string(progress.stage).c_str(), progress.done, progress.total);
    };
  });
}

bool bmi_options_set_init(bmi_options* options, const bmi_data* init, bmi_error** error) {
  return attempt(error, [&] {
    require(options, "options").fitting.init = init ? std::optional(init->value) : std::nullopt;
  });
}

bool bmi_options_set_stop(bmi_options* options, const bmi_stop* stop, bmi_error** error) {
  return attempt(error, [&] {
    require(options, "options").fitting.stop = stop ? stop->source.get_token() : std::stop_token();
  });
}

bmi_stop* bmi_stop_new(bmi_error** error) {
  return attempt(error, [] { return new bmi_stop(); });
}

void bmi_stop_free(bmi_stop* stop) { delete stop; }

void bmi_stop_request(const bmi_stop* stop) {
  if (stop) stop->source.request_stop();
}
