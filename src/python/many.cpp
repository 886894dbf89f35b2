#include "bmi/many.hpp"

#include <nanobind/stl/string.h>

#include "bmi/calibrate.hpp"
#include "bmi/stored.hpp"
#include "python/module.hpp"
#include "python/records.hpp"
#include "python/waiting.hpp"

namespace bmi::python {
namespace {

using Names = std::vector<std::string>;

std::vector<Data> data_sets_in(const nb::list& list) {
  std::vector<Data> data_sets;
  for (const nb::handle data : list) data_sets.push_back(nb::cast<const Data&>(data));
  return data_sets;
}

nb::list list_of(std::vector<FitOrError> results) {
  nb::list list;
  for (FitOrError& result : results) {
    Fit* const fit = std::get_if<Fit>(&result);
    list.append(fit ? nb::cast(SharedFit(std::move(*fit))) : exception_of(std::get<Error>(result)));
  }
  return list;
}

nb::list run_many(const Model& model, const nb::list& list, const nb::dict& keywords) {
  const std::vector<Data> data_sets = data_sets_in(list);
  return list_of(
      watched(keywords, [&](const Options& options) { return infer_many(model, data_sets, options); }));
}

nb::list run_groups(const Model& model, nb::handle keys, const nb::list& list, const nb::dict& keywords) {
  const GroupedData groups{{.labels = from_record<std::vector<Names>>(keys)}, data_sets_in(list)};
  return list_of(
      watched(keywords, [&](const Options& options) { return infer_groups(model, groups, options); }));
}

nb::tuple split(const Data& data, nb::handle columns) {
  const auto names = from_record<Names>(columns);
  GroupedData groups = unlocked([&] { return split_by(data, names); });
  nb::list data_sets;
  for (Data& part : groups.data_sets) data_sets.append(std::move(part));
  return nb::make_tuple(record_of(groups.columns), record_of(groups.labels), data_sets);
}

/// Copies of the results of all the groups, for writing them together.
struct Groups {
  /// Each result is a fit, or the diagnostic of an error.
  Groups(nb::handle columns, nb::handle keys, const nb::list& list, bool with_draws)
      : labels{from_record<Names>(columns), from_record<std::vector<Names>>(keys)} {
    for (const nb::handle result : list) {
      if (nb::isinstance<nb::dict>(result)) {
        results.emplace_back(Error(Error::Kind::input, from_record<Diagnostic>(result)));
      } else {
        const Fit& fit = *nb::cast<const SharedFit&>(result).fit;
        results.emplace_back(with_draws ? fit : figures_of(fit));
      }
    }
  }

  GroupLabels labels;
  std::vector<FitOrError> results;
};

std::string to_table(const Groups& groups, const TableOptions& options = {}) {
  return bmi::to_table(groups.labels, groups.results, options);
}

std::string to_json(const Groups& groups) { return bmi::to_json(groups.labels, groups.results, 1); }

Texts group_texts(nb::handle columns, nb::handle keys, const nb::list& results) {
  return texts_of(std::make_shared<const Groups>(columns, keys, results, false));
}

void write_group_draws(nb::handle columns, nb::handle keys, const nb::list& results,
                       const nb::list& signatures, int descriptor, int threads) {
  Groups groups(columns, keys, results, true);
  for (std::size_t i = 0; i < groups.results.size(); ++i) {
    if (Fit* const fit = std::get_if<Fit>(&groups.results[i]))
      sign_draws(*fit, nb::cast<double>(signatures[i]));
  }
  unlocked([&] { write_csv(groups.labels, groups.results, sink_to(descriptor), threads); });
}

CalibrateOptions calibration_of(const nb::dict& keywords) {
  auto calibration = from_record<CalibrateOptions>(keywords);
  calibration.simulation = from_record<SimulateOptions>(keywords);
  return calibration;
}

Texts calibrate_here(const Model& model, const Data& data, const nb::dict& keywords) {
  const CalibrateOptions own = calibration_of(keywords);
  return texts_of(std::make_shared<const Calibration>(
      watched(keywords, [&](const Options& options) { return calibrate(model, data, options, own); })));
}

/// Those from number `first` up to, but not including, `end`.
nb::object replicates(const Model& model, const Data& data, const nb::dict& keywords, std::size_t first,
                      std::size_t end) {
  const CalibrateOptions own = calibration_of(keywords);
  return record_of(watched(keywords, [&](const Options& options) {
    const Calibrator calibrator(model, data, options, own);
    std::vector<Replicate> done;
    for (std::size_t number = first; number < end; ++number) done.push_back(calibrator.replicate(number));
    return done;
  }));
}

Texts judge(const Model& model, const Data& data, const nb::dict& keywords, const nb::list& records) {
  const CalibrateOptions own = calibration_of(keywords);
  const auto done = from_record<std::vector<Replicate>>(records);
  return texts_of(std::make_shared<const Calibration>(watched(
      keywords, [&](const Options& options) { return Calibrator(model, data, options, own).judge(done); })));
}

}  // namespace

void bind_many(nb::module_& module) {
  module.def("infer_many", run_many);
  module.def("infer_groups", run_groups);
  module.def("split_by", split);
  module.def("group_texts", group_texts);
  module.def("write_group_draws", write_group_draws);
  module.def("calibrate", calibrate_here);
  module.def("replicates", replicates);
  module.def("judge", judge);
  module.attr("default_replicates") = CalibrateOptions().replicates;
}

}  // namespace bmi::python
