#include "python/records.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

#include "bmi/sketch.hpp"

namespace bmi::python {
namespace {

/// A `Cdf` as it is stored.
struct Sketch {
  std::vector<double> points;
  bool is_exact = false;
  bool is_whole = false;
};

template <class T>
using Of = std::type_identity<T>;

// These names are in users' pickles, so they never change.
#define FIELD(name) visit(#name, &T::name)
#define RECORD(Type, ...)             \
  void fields(Of<Type>, auto visit) { \
    using T = Type;                   \
    __VA_ARGS__;                      \
  }
RECORD(Location, FIELD(file), FIELD(line), FIELD(column), FIELD(length), FIELD(excerpt))
RECORD(Note, FIELD(where), FIELD(message))
RECORD(Diagnostic, FIELD(where), FIELD(message), FIELD(hint), FIELD(notes))
RECORD(Input, FIELD(name), FIELD(hash))
RECORD(Probability, FIELD(value), FIELD(probability))
RECORD(Sketch, FIELD(points), FIELD(is_exact), FIELD(is_whole))
RECORD(Quantity, FIELD(name), FIELD(variable), FIELD(index), FIELD(is_report), FIELD(is_condition),
       FIELD(distribution), FIELD(mean), FIELD(sd), FIELD(mode), FIELD(median), FIELD(estimate), FIELD(se),
       FIELD(lower), FIELD(upper), FIELD(mcse), FIELD(ess_bulk), FIELD(ess_tail), FIELD(rhat),
       FIELD(probabilities), FIELD(cdf))
RECORD(Draws::Column, FIELD(name), FIELD(values))
RECORD(Draws, FIELD(chains), FIELD(per_chain), FIELD(columns))
RECORD(Fit, FIELD(method), FIELD(reason), FIELD(prior_only), FIELD(trusted), FIELD(warnings), FIELD(notes),
       FIELD(log_evidence), FIELD(log_evidence_error), FIELD(log_likelihood), FIELD(quantities), FIELD(draws),
       FIELD(seed), FIELD(interval), FIELD(hdi), FIELD(warmup), FIELD(divergences), FIELD(inputs))
RECORD(Replicate, FIELD(number), FIELD(seed), FIELD(method), FIELD(failure), FIELD(ranks))
RECORD(DataName, FIELD(name), FIELD(headers), FIELD(is_optional))
RECORD(NamedAxes, FIELD(variable), FIELD(axes))
RECORD(Observation, FIELD(variable), FIELD(index), FIELD(value))
RECORD(Evaluation::Element, FIELD(name), FIELD(value), FIELD(gradient))
RECORD(Evaluation, FIELD(log_density), FIELD(quantities))
RECORD(ReadOptions, FIELD(encoding), FIELD(missing), FIELD(threads))
RECORD(Options, FIELD(seed), FIELD(method), FIELD(chains), FIELD(draws), FIELD(warmup), FIELD(threads),
       FIELD(max_memory), FIELD(max_seconds), FIELD(interval), FIELD(hdi), FIELD(evidence), FIELD(draw_exact),
       FIELD(keep), FIELD(no_rewrite), FIELD(evidence_method))
RECORD(NutsOptions, FIELD(target_accept), FIELD(max_depth))
RECORD(SimulateOptions, FIELD(rows))
RECORD(CalibrateOptions, FIELD(replicates), FIELD(level))
RECORD(CompareOptions, FIELD(prior_odds), FIELD(max_refits))
#undef RECORD
#undef FIELD

template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;
template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
nb::object write(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return nb::cast(value);
  } else if constexpr (std::same_as<T, std::string>) {
    return text(value);
  } else if constexpr (std::same_as<T, Method>) {
    return text(to_string(value));
  } else if constexpr (std::same_as<T, std::vector<double>>) {
    return nb::bytes(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(double));
  } else if constexpr (std::same_as<T, std::shared_ptr<const Cdf>>) {
    if (!value) return nb::none();
    return write(Sketch{sketch_points(*value), value->traits.is_exact, value->traits.is_whole});
  } else if constexpr (List<T>) {
    nb::list list;
    for (const auto& element : value) list.append(write(element));
    return list;
  } else {
    nb::dict record;
    fields(Of<T>(), [&](const char* name, auto member) { record[name] = write(value.*member); });
    return record;
  }
}

/// `name` is that of the field, which for an option is the user's own keyword.
[[noreturn]] void refuse(const char* name, const std::string& wanted, nb::handle given) {
  throw Error(Error::Kind::usage,
              {.message = std::string(name) + " must be " + wanted + ", but is " + nb::repr(given).c_str()});
}

template <class T>
constexpr const char* in_words = std::same_as<T, bool>         ? "True or False"
                                 : std::is_floating_point_v<T> ? "a number"
                                 : std::is_unsigned_v<T>       ? "a whole number from 0 to 2**64 - 1"
                                 : std::is_integral_v<T>       ? "a whole number below 2**31"
                                                               : "a string";

template <class T>
void read(nb::handle source, const char* name, T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    if (!nb::try_cast(source, value)) refuse(name, in_words<T>, source);
  } else if constexpr (std::same_as<T, Method>) {
    value = method_named(nb::str(source).c_str());
  } else if constexpr (std::same_as<T, EvidenceMethod>) {
    value = evidence_method_named(nb::str(source).c_str());
  } else if constexpr (std::same_as<T, std::shared_ptr<const Cdf>>) {
    std::optional<Sketch> sketch;
    read(source, name, sketch);
    if (sketch) value = cdf_through(sketch->points, {sketch->is_exact, sketch->is_whole});
  } else if constexpr (Optional<T>) {
    if (!source.is_none()) read(source, name, value.emplace());
  } else if constexpr (List<T>) {
    value.clear();
    if constexpr (std::same_as<T, std::vector<double>>) {
      if (nb::bytes bytes; nb::try_cast(source, bytes)) {
        value.resize(bytes.size() / sizeof(double));
        std::copy_n(bytes.c_str(), value.size() * sizeof(double), reinterpret_cast<char*>(value.data()));
        return;
      }
    }
    if (nb::isinstance<nb::str>(source)) return read(source, name, value.emplace_back());
    if (!nb::isinstance<nb::iterable>(source)) refuse(name, "a list", source);
    for (const nb::handle element : source) read(element, name, value.emplace_back());
  } else {
    const auto record = nb::cast<nb::dict>(source);
    fields(Of<T>(), [&](const char* field, auto member) {
      if (record.contains(field)) read(nb::object(record[field]), field, value.*member);
    });
  }
}

}  // namespace

nb::object text(std::string_view utf8) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(utf8.data(), std::ssize(utf8), "replace");
  if (!decoded) throw nb::python_error();
  return nb::steal(decoded);
}

nb::object array(std::vector<double> values) {
  using Values = std::vector<double>;
  auto* const held = new Values(std::move(values));
  const nb::capsule owner(held, [](void* memory) noexcept { delete static_cast<Values*>(memory); });
  return nb::ndarray<nb::numpy, double>(held->data(), {held->size()}, owner).cast();
}

template <class T>
nb::object record_of(const T& value) {
  return write(value);
}

template <class T>
T from_record(nb::handle record) {
  T value;
  read(record, "each value", value);
  return value;
}

template nb::object record_of(const Diagnostic&);
template nb::object record_of(const Evaluation&);
template nb::object record_of(const Fit&);
template nb::object record_of(const Quantity&);
template nb::object record_of(const std::vector<DataName>&);
template nb::object record_of(const std::vector<NamedAxes>&);
template nb::object record_of(const std::vector<Observation>&);
template nb::object record_of(const std::vector<Replicate>&);
template nb::object record_of(const std::vector<std::string>&);
template nb::object record_of(const std::vector<std::vector<std::string>>&);

template CalibrateOptions from_record(nb::handle);
template CompareOptions from_record(nb::handle);
template Diagnostic from_record(nb::handle);
template Fit from_record(nb::handle);
template NutsOptions from_record(nb::handle);
template Options from_record(nb::handle);
template ReadOptions from_record(nb::handle);
template SimulateOptions from_record(nb::handle);
template std::vector<Replicate> from_record(nb::handle);
template std::vector<std::string> from_record(nb::handle);
template std::vector<std::vector<std::string>> from_record(nb::handle);

nb::object field_of(const Fit& fit, std::string_view name) {
  nb::object found = nb::none();
  fields(Of<Fit>(), [&](const char* field, auto member) {
    if (name == field) found = write(fit.*member);
  });
  return found;
}

Fit figures_of(const Fit& fit) {
  Fit figures{.draws = {fit.draws.chains, fit.draws.per_chain}};
  fields(Of<Fit>(), [&](const char*, auto member) {
    if constexpr (!std::same_as<decltype(member), Draws Fit::*>) figures.*member = fit.*member;
  });
  return figures;
}

}  // namespace bmi::python
