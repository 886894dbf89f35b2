#include "bmi/density.hpp"

#include <nanobind/ndarray.h>

#include "python/module.hpp"
#include "python/records.hpp"
#include "python/waiting.hpp"

namespace bmi::python {
namespace {

template <class Number>
using Vector = nb::ndarray<Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Point = Vector<const double>;

template <class Number>
std::span<Number> span_of(const Vector<Number>& vector) {
  return {vector.data(), vector.size()};
}

}  // namespace

// One thread at a time may use a `Density`, which its methods ensure by holding the GIL.
void bind_density(nb::module_& module) {
  nb::class_<Density>(module, "Density")
      .def("__init__", [](Density* self, const Model& model,
                          const Data& data) { unlocked([&] { new (self) Density(model, data); }); })
      .def("coordinate_names", [](const Density& self) { return record_of(self.coordinate_names()); })
      .def("names", [](const Density& self) { return record_of(self.names()); })
      .def("notes", [](const Density& self) { return record_of(self.notes()); })
      .def("log_density", [](Density& self, const Point& x) { return self.log_density(span_of(x)); })
      .def("with_gradient",
           [](Density& self, const Point& x, const Vector<double>& gradient) {
             return self.log_density(span_of(x), span_of(gradient));
           })
      .def("start", [](Density& self, std::uint64_t seed) { return array(self.start(seed)); })
      .def("values", [](Density& self, const Point& x,
                        std::uint64_t seed) { return array(self.values(span_of(x), seed)); })
      .def("coordinates", [](Density& self, const Data& point) { return array(self.coordinates(point)); });
}

}  // namespace bmi::python
