#include <nanobind/stl/string.h>

#include <algorithm>
#include <unordered_map>

#include "bmi/log_likelihood.hpp"
#include "bmi/report.hpp"
#include "bmi/stored.hpp"
#include "python/module.hpp"
#include "python/records.hpp"
#include "python/waiting.hpp"

namespace bmi::python {
namespace {

using Names = std::vector<std::string>;

/// The named columns, end to end.
nb::object stacked(const SharedFit& self, nb::handle names) {
  const Draws& draws = self.fit->draws;
  std::unordered_map<std::string_view, const std::vector<double>*> columns;
  for (const Draws::Column& column : draws.columns) columns[column.name] = &column.values;
  const auto wanted = from_record<Names>(names);
  std::vector<double> values;
  values.reserve(wanted.size() * draws.chains * draws.per_chain);
  for (const std::string& name : wanted)
    values.insert(values.end(), columns.at(name)->begin(), columns.at(name)->end());
  return array(std::move(values));
}

nb::tuple shape_of_draws(const SharedFit& self) {
  return nb::make_tuple(self.fit->draws.chains, self.fit->draws.per_chain);
}

nb::object column_names(const SharedFit& self) {
  Names names;
  for (const Draws::Column& column : self.fit->draws.columns) names.push_back(column.name);
  return record_of(names);
}

/// Gives a fit that was stored the formulas of its closed forms, from the same fit made afresh.
SharedFit with_formulas(const SharedFit& self, const SharedFit& fresh) {
  std::unordered_map<std::string_view, std::shared_ptr<const Cdf>> formulas;
  for (const Quantity& quantity : fresh.fit->quantities) formulas[quantity.name] = quantity.cdf;
  Fit fit = *self.fit;
  for (Quantity& quantity : fit.quantities) {
    if (!quantity.cdf) quantity.cdf = formulas[quantity.name];
  }
  return SharedFit(std::move(fit));
}

void write_draws(const SharedFit& self, int descriptor, double signature, int threads) {
  const Unlocked guard;
  Fit fit = *self.fit;
  sign_draws(fit, signature);
  write_csv(fit.draws, sink_to(descriptor), threads);
}

nb::tuple pointwise(const SharedFit& self, const Model& model, const Data& data, const nb::dict& keywords) {
  LogLikelihood terms = watched(keywords, [&](const Options& options) {
    return log_likelihood(model, data, self.fit->draws, options);
  });
  std::vector<Observation> units;
  std::vector<double> values;
  values.reserve(terms.units.size() * self.fit->draws.chains * self.fit->draws.per_chain);
  for (LogLikelihood::Unit& unit : terms.units) {
    units.push_back({std::move(unit.variable), std::move(unit.index)});
    const std::vector<double> released = std::move(unit.values);
    values.insert(values.end(), released.begin(), released.end());
  }
  return nb::make_tuple(record_of(units), array(std::move(values)));
}

}  // namespace

void bind_fit(nb::module_& module) {
  nb::enum_<Plot>(module, "Plot")
      .value("posteriors", Plot::posteriors)
      .value("intervals", Plot::intervals)
      .value("chains", Plot::chains)
      .value("pairs", Plot::pairs)
      .value("predictive", Plot::predictive);

  nb::class_<Background>(module, "Background").def(nb::init<>());

  nb::class_<SharedFit>(module, "Fit")
      .def("__init__",
           [](SharedFit* self, const nb::dict& record) { new (self) SharedFit(from_record<Fit>(record)); })
      .def("record", [](const SharedFit& self) { return record_of(*self.fit); })
      .def("field", [](const SharedFit& self, const std::string& name) { return field_of(*self.fit, name); })
      .def("quantity",
           [](const SharedFit& self, const std::string& name) { return record_of(self.fit->quantity(name)); })
      .def_prop_ro("trusted", [](const SharedFit& self) { return self.fit->trusted; })
      .def_prop_ro("shape", shape_of_draws)
      .def("columns", column_names)
      .def("stacked", stacked)
      .def("texts", [](const SharedFit& self) { return texts_of(self.fit); })
      .def("with_formulas", with_formulas)
      .def("write_draws", write_draws)
      .def("log_likelihood", pointwise)
      .def("background",
           [](const SharedFit& self, const Model& model, const Data& data, const nb::dict& keywords) {
             return watched(keywords, [&](const Options& options) {
               return background_of(model, data, *self.fit, options);
             });
           })
      .def("html",
           [](const SharedFit& self, const Model& model, const Background& background, bool all) {
             return text(unlocked([&] { return to_html(model, *self.fit, background, {.all = all}); }));
           })
      .def("plot", [](const SharedFit& self, Plot plot, const Background& background, nb::handle variables) {
        const auto names = from_record<Names>(variables);
        return text(unlocked([&] { return plot_html(plot, *self.fit, background, names); }));
      });

  module.def("fingerprint", [](const Model& model, const Data& data) {
    return unlocked([&] { return fingerprint(model, data); });
  });
  module.attr("not_a_fit") = not_a_fit;
}

}  // namespace bmi::python
