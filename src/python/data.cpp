#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <array>
#include <charconv>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "bmi/layout.hpp"
#include "bmi/memory.hpp"
#include "python/module.hpp"
#include "python/records.hpp"
#include "python/waiting.hpp"

namespace bmi::python {
namespace {

template <class Number>
using Array = nb::ndarray<const Number, nb::c_contig, nb::device::cpu>;

std::string string_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// From a tuple of the levels, the codes, and whether they are ordered.
Categorical categorical_of(nb::handle labels) {
  const auto codes = nb::cast<Array<std::int32_t>>(labels[1]);
  return {from_record<std::vector<std::string>>(nb::object(labels[0])),
          {codes.data(), codes.data() + codes.size()},
          nb::cast<bool>(labels[2])};
}

std::shared_ptr<const Array<double>> borrow(nb::handle numbers) {
  return std::make_shared<const Array<double>>(nb::cast<Array<double>>(numbers));
}

/// Each as the decimal that it prints as, so that a float32 0.1 equals the model's 0.1.
nb::object as_printed(const Array<float>& numbers) {
  return array(unlocked([&] {
    std::vector<double> values(numbers.size());
    std::array<char, 32> digits{};
    for (std::size_t i = 0; i < values.size(); ++i) {
      const char* const end = std::to_chars(digits.begin(), digits.end(), numbers.data()[i]).ptr;
      std::from_chars(digits.data(), end, values[i]);
    }
    return values;
  }));
}

void add_frame(Data& data, std::string name, const nb::list& columns) {
  DataFrame frame(std::move(name));
  for (const nb::handle pair : columns) {
    auto header = nb::cast<std::string>(pair[0]);
    if (const nb::object column = pair[1]; nb::isinstance<nb::tuple>(column)) {
      frame.add(std::move(header), categorical_of(column));
    } else {
      const auto numbers = borrow(column);
      frame.add(std::move(header), {numbers->data(), numbers->size()}, numbers);
    }
  }
  unlocked([&] { data.add(frame); });
}

void set(Data& data, std::string name, nb::handle value) {
  if (nb::isinstance<nb::float_>(value)) {
    data.set(std::move(name), nb::cast<double>(value));
  } else if (nb::isinstance<nb::tuple>(value)) {
    data.set(std::move(name), categorical_of(value));
  } else if (nb::isinstance<nb::str>(value)) {
    data.assign(name + "=" + nb::cast<std::string>(value));
  } else {
    const auto numbers = borrow(value);
    data.set(std::move(name), {numbers->data(), numbers->size()},
             {numbers->shape_ptr(), numbers->shape_ptr() + numbers->ndim()}, numbers);
  }
}

void read(Data& data, const nb::bytes& bytes, std::string name, const nb::dict& keywords) {
  const auto options = from_record<ReadOptions>(keywords);
  const std::string_view contents(bytes.c_str(), bytes.size());
  unlocked([&] {
    std::string copy;
    reserve_large(copy, contents.size());
    data.read(std::move(copy += contents), std::move(name), options);
  });
}

}  // namespace

void bind_data(nb::module_& module) {
  nb::class_<Data>(module, "Data")
      .def(nb::init<>())
      .def("read", read)
      .def("add_frame", add_frame)
      .def("set", set);

  module.def("as_printed", as_printed);
  module.def("checksum",
             [](const Array<double>& numbers) { return XXH3_64bits(numbers.data(), numbers.nbytes()); });

  nb::class_<Model>(module, "Model")
      .def("__init__",
           [](Model* model, const nb::bytes& source, std::string name) {
             new (model) Model(Model::compile(string_of(source), std::move(name)));
           })
      .def("data_names", [](const Model& model) { return record_of(data_names(model)); })
      .def("axes", [](const Model& model,
                      const Data& data) { return record_of(unlocked([&] { return axes_of(model, data); })); })
      .def("observations", [](const Model& model, const Data& data) {
        return record_of(unlocked([&] { return observations(model, data); }));
      });
}

}  // namespace bmi::python
