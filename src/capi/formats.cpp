// Each kind of result as text.

#include <algorithm>
#include <functional>

#include "bmi/report.hpp"
#include "capi/result.hpp"

namespace bmi::capi {
namespace {

struct Format {
  std::string_view name;
  std::function<void()> write;
};
using Formats = std::vector<Format>;

/// One request to write a result.
class Writer {
 public:
  Writer(const Origin& origin, const bmi_options& asked, Sink sink)
      : origin_(origin), table_(asked.table), options_(origin.options), sink_(std::move(sink)) {
    options_.stop = asked.fitting.stop;
    options_.on_progress = asked.fitting.on_progress;
    if (asked.fitting.threads != 0) options_.threads = asked.fitting.threads;
  }

  template <typename Content>
  void write(const Content& content, std::string_view format) const {
    Formats formats = own_formats(content);
    if constexpr (requires { to_json(content); }) {
      formats.insert(formats.begin(), {{"table", [&] { sink_(to_table(content, table_)); }},
                                       {"json", [&] { sink_(to_json(content)); }}});
    }
    choose(formats, "format", format).write();
  }

 private:
  Formats own_formats(const auto&) const { return {}; }

  Formats own_formats(const Fit& fit) const {
    Formats formats{csv_of(fit)};
    if (!origin_.is_posterior) return formats;
    formats.push_back({"html", [&] {
                         const Background background =
                             background_of(model(), origin_.data.value, fit, options_);
                         sink_(to_html(model(), fit, background, table_));
                       }});
    return formats;
  }

  Formats own_formats(const Prediction& prediction) const {
    return {csv_of(prediction.fit), {"html", [&] { sink_(to_html(model(), prediction, table_)); }}};
  }

  Formats own_formats(const Comparison& comparison) const {
    return {{"html", [&] { sink_(to_html(origin_.models, comparison)); }}};
  }

  Formats own_formats(const Explanation& explanation) const {
    return {{"dot", [&] { sink_(to_dot(explanation)); }}};
  }

  Formats own_formats(const SimulatedData& simulated) const {
    return {{"csv", [&] { write_data(simulated, DataFormat::csv, sink_, options_.threads); }},
            {"data_json", [&] { write_data(simulated, DataFormat::json, sink_); }}};
  }

  Formats own_formats(const StoredDraws& stored) const {
    return {{"csv", [&] { write_csv(stored.draws, sink_, options_.threads); }}};
  }

  Formats own_formats(const Batch& batch) const {
    return {{"table", [&] { sink_(to_table(batch.groups, batch.fits, table_)); }},
            {"json", [&] { sink_(to_json(batch.groups, batch.fits, options_.threads)); }},
            {"csv", [&] {
               const auto draws_of = [&](std::size_t k) {
                 const Fit* fit = std::get_if<Fit>(&batch.fits[k]);
                 return fit ? signed_copy(*fit, batch.results[k].origin).draws : Draws();
               };
               write_csv(batch.groups, draws_of, sink_, options_.threads);
             }}};
  }

  Format csv_of(const Fit& fit) const {
    return {"csv", [&] { write_csv(signed_copy(fit, origin_).draws, sink_, options_.threads); }};
  }

  const Model& model() const { return origin_.models.front(); }

  const Origin& origin_;
  TableOptions table_;
  Options options_;
  Sink sink_;
};

void write_result(const bmi_result* result, const char* format, const bmi_options* options, Sink sink) {
  const Writer writer(require(result, "result").origin, or_defaults(options), std::move(sink));
  std::visit([&](const auto* content) { writer.write(*content, require_text(format, "format")); },
             result->content);
}

}  // namespace
}  // namespace bmi::capi

using namespace bmi::capi;

char* bmi_result_text(const bmi_result* result, const char* format, const bmi_options* options,
                      bmi_error** error) {
  return attempt(error, [&] {
    std::string whole;
    write_result(result, format, options, [&](std::string_view piece) { whole += piece; });
    char* const text = new char[whole.size() + 1];
    std::copy_n(whole.c_str(), whole.size() + 1, text);
    return text;
  });
}

void bmi_text_free(char* text) { delete[] text; }

bool bmi_result_write(const bmi_result* result, const char* format, const bmi_options* options,
                      bmi_write_fn write, void* context, bmi_error** error) {
  return attempt(error, [&] {
    require(write, "write");
    write_result(result, format, options, [&](std::string_view piece) {
      if (!write(context, piece.data(), piece.size())) refuse("the writing was ended by its callback");
    });
  });
}
