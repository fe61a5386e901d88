#pragma once

#include <nanobind/nanobind.h>

#include <cstring>

#include "restride/status.hpp"

namespace restride::python {

namespace nb = nanobind;

[[noreturn]] inline void raise(const Status& failure) {
  const StatusCode code = failure.code();
  const bool is_from_device = code == StatusCode::no_device || code == StatusCode::device_error;
  PyObject* const type = code == StatusCode::out_of_memory ? PyExc_MemoryError
                         : is_from_device                  ? PyExc_BufferError
                                                           : PyExc_ValueError;
  // A message that quotes the user's text may have been cut short inside a character.
  const auto length = static_cast<Py_ssize_t>(std::strlen(failure.message()));
  const nb::object message = nb::steal(PyUnicode_DecodeUTF8(failure.message(), length, "replace"));
  if (message.is_valid()) PyErr_SetObject(type, message.ptr());
  throw nb::python_error();
}

// Turns a failure into Python's exception, with the library's sentence.
inline void require(const Status& status) {
  if (!status.ok()) raise(status);
}

// The same for a layout or a plan, which it passes on.
template <class Made>
Made checked(Made made) {
  require(made.status());
  return made;
}

}  // namespace restride::python
