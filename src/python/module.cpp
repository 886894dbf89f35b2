#include "python/module.hpp"

#include <nanobind/stl/string.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "python/records.hpp"
#include "python/waiting.hpp"

namespace bmi::python {
namespace {

void translate(const std::exception_ptr& fault, void*) {
  try {
    std::rethrow_exception(fault);
  } catch (const Error& error) {
    const nb::object exception = exception_of(error);
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  } catch (const std::system_error& error) {
    errno = error.code().value();
    PyErr_SetFromErrno(PyExc_OSError);
  }
}

}  // namespace

Sink sink_to(int descriptor) {
  return [descriptor](std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category());
      if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
  };
}

nb::object exception_of(const Error& error) {
  const char* const type = error.kind() == Error::Kind::input   ? "InputError"
                           : error.kind() == Error::Kind::usage ? "UsageError"
                                                                : "InternalError";
  return nb::module_::import_("bmi._errors").attr(type)(record_of(error.diagnostic()));
}

}  // namespace bmi::python

NB_MODULE(_core, module) {
  using namespace bmi;
  using namespace bmi::python;
  // Objects that daemon threads hold at exit are not leaks.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  watch_process();

  module.def("version", [] { return text(version()); });
  module.def("error_text",
             [](const nb::dict& diagnostic) { return text(to_text(from_record<Diagnostic>(diagnostic))); });

  nb::class_<Texts>(module, "Texts")
      .def("__getitem__",
           [](const Texts& texts, const std::string& form) { return text(unlocked(texts.forms.at(form))); })
      .def("keys", [](const Texts& texts) {
        nb::list forms;
        for (const auto& [form, render] : texts.forms) forms.append(text(form));
        return forms;
      });

  bind_data(module);
  bind_fit(module);
  bind_commands(module);
  bind_many(module);
  bind_density(module);
}
