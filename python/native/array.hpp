#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "restride/int_list.hpp"

namespace restride::python {

namespace nb = nanobind;

// Where an array's elements lie, relative to its first.
struct Arrangement {
  int rank = 0;
  int64_t element_bytes = 0;
  int64_t shape[max_permuted_rank];
  int64_t byte_strides[max_permuted_rank];

  bool operator==(const Arrangement& other) const;
};

// Another library's array, borrowed: its memory stays where it is for as long as this lives.
//
// nanobind's own ndarray would not do. It refuses several kinds of array that can be moved, takes
// some that cannot, passes no stream, and never says why it refuses.
class Array {
 public:
  // The tags say which protocol the source speaks.
  struct Buffer {};
  struct DLPackCapsule {};
  struct ArrowCapsule {};

  Array(Buffer, nb::handle exporter);
  Array(DLPackCapsule, const nb::capsule& capsule);
  // Pillow's bytes, with one for each pixel, or four of which the first `channels` count.
  Array(ArrowCapsule, const nb::capsule& capsule, int64_t height, int64_t width, int64_t channels);

  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  // From the first element to the end of the one with the highest address.
  int64_t reach_bytes() const;

  char* data = nullptr;
  Arrangement arrangement;
  int gpu = -1;             // -1 for the CPU's memory.
  bool is_writable = true;  // As far as the protocol says.
  nb::dlpack::dtype dlpack_type;

 private:
  struct HeldBuffer : Py_buffer {
    HeldBuffer() : Py_buffer() {}
    ~HeldBuffer() { PyBuffer_Release(this); }
  };

  void set_rank(int64_t rank);
  void set_dense_strides();
  void take(const nb::dlpack::dltensor& tensor);

  HeldBuffer buffer_;
  // It is never marked as consumed, so its own destructor calls the producer's deleter. That
  // happens with the GIL held, and on the thread that made the call.
  nb::object capsule_;
};

}  // namespace restride::python
