#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <variant>

#include "bmi/explain.hpp"
#include "bmi/log_likelihood.hpp"
#include "bmi/many.hpp"
#include "bmi/predict.hpp"
#include "bmi/stored.hpp"
#include "capi/inputs.hpp"

namespace bmi::capi {

/// What a result came from, which its report and the signature of its draws need.
struct Origin {
  std::vector<Model> models;
  bmi_data data;    ///< Or, of a simulated data set, that.
  Options options;  ///< Without the callback and the request to stop, which were for one call.
  bool is_posterior = false;
};

struct Batch;

/// Finds items by name in constant time, so that reading a whole result by name is not quadratic.
class NameIndex {
 public:
  /// `items` must be the same at every call.
  template <typename Items>
  const auto& find(const Items& items, std::string_view kind, std::string_view name) const {
    std::call_once(built_, [&] {
      for (std::size_t place = 0; place < items.size(); ++place) add(items[place].name, place);
    });
    return items[place_of(kind, name)];
  }

 private:
  void add(std::string_view name, std::size_t place) const;
  std::size_t place_of(std::string_view kind, std::string_view name) const;

  mutable std::once_flag built_;
  mutable std::unordered_multimap<std::string_view, std::size_t> places_;
};

}  // namespace bmi::capi

struct bmi_result {
  /// By pointer, since the fits of a batch are results too.
  std::variant<const bmi::Fit*, const bmi::Prediction*, const bmi::Comparison*, const bmi::Calibration*,
               const bmi::Explanation*, const bmi::Evaluation*, const bmi::SimulatedData*,
               const bmi::StoredDraws*, const bmi::LogLikelihood*, const bmi::capi::Batch*>
      content;
  std::shared_ptr<const void> owner;
  bmi::capi::Origin origin;
  bmi::capi::NameIndex quantities;
  bmi::capi::NameIndex columns;

  /// Null unless that is what it holds.
  template <typename Content>
  const Content* get() const {
    const auto* found = std::get_if<const Content*>(&content);
    return found ? *found : nullptr;
  }

  /// Shows `visitor` the content; of a prediction, its `fit`.
  template <typename Visitor>
  decltype(auto) visit_summary(Visitor visitor) const {
    const auto* prediction = get<bmi::Prediction>();
    return std::visit([&](const auto* held) -> decltype(auto) { return visitor(*held); },
                      prediction ? decltype(content)(&prediction->fit) : content);
  }
};

namespace bmi::capi {

/// The fits of many data sets.
struct Batch {
  GroupLabels groups;
  std::vector<FitOrError> fits;
  std::vector<std::string> names;
  std::vector<bmi_result> results;  ///< A handle on each; meaningless where the fit failed.
};

/// The rows that have a name and figures.
template <typename Content>
auto quantities_of(const Content& content) {
  if constexpr (requires { content.quantities; }) {
    return std::span(content.quantities);
  } else {
    return std::span<const Quantity>();
  }
}
inline auto quantities_of(const Comparison& comparison) { return std::span(comparison.models); }
inline auto quantities_of(const SimulatedData& simulated) { return std::span(simulated.truth); }

/// Throws, and says how to get them, if there are none.
const Draws& require_draws(const Draws& draws);

/// With its draws as `--out` writes them, so that they can stand for it and for no other.
Fit signed_copy(Fit fit, const Origin& origin);

}  // namespace bmi::capi
