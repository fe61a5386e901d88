#include "array.hpp"

#include <algorithm>
#include <string>

#include "bindings.hpp"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace restride::python {
namespace {

// What a capsule named "dltensor_versioned" points to. An older "dltensor" starts with the tensor.
struct VersionedTensor {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  void* producer_context;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};

constexpr std::uint64_t dlpack_read_only = 1;
constexpr std::uint64_t dlpack_copied = 2;

// The start of what a capsule named "arrow_array" points to, in Arrow's C data interface.
struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t buffer_count;
  int64_t child_count;
  const void** buffers;
  ArrowArray** children;
};

[[noreturn]] void refuse(const std::string& reason) { throw nb::buffer_error(reason.c_str()); }

template <class Contents>
const Contents* contents_of(const nb::capsule& capsule, const char* name) {
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  return static_cast<const Contents*>(PyCapsule_GetPointer(capsule.ptr(), name));
}

// -1 for memory that the CPU reads. The numbers are DLPack's.
int gpu_of(nb::dlpack::device device) {
  enum { cpu = 1, cuda = 2, cuda_pinned = 3, rocm_pinned = 11, cuda_managed = 13 };
  const int type = device.device_type;
  if (type == cpu || type == cuda_pinned || type == rocm_pinned) return -1;
  if ((type == cuda || type == cuda_managed) && device.device_id >= 0) return device.device_id;
  refuse("the array is on DLPack's device type " + std::to_string(type) +
         "; restride takes the CPU's memory and CUDA's");
}

// A product that is too large stays too large, for the library to refuse.
int64_t product(int64_t a, int64_t positive) {
  return std::clamp(a, -INT64_MAX / positive, INT64_MAX / positive) * positive;
}

nb::tuple tuple_of(const int64_t* numbers, int count) {
  auto tuple = nb::steal<nb::tuple>(PyTuple_New(count));
  if (!tuple.is_valid()) throw nb::python_error();
  for (int i = 0; i < count; ++i)
    PyTuple_SetItem(tuple.ptr(), i, nb::int_(numbers[i]).release().ptr());
  return tuple;
}

// The first write to a page costs more than converting its 4 KiB does. Linux gives 2 MiB at a time
// to those who ask, and NumPy asks for arrays from this size up.
void advise_huge_pages([[maybe_unused]] const Array& fresh) {
#ifdef MADV_HUGEPAGE
  constexpr int64_t worthwhile_bytes = 4 << 20;
  const int64_t bytes = fresh.reach_bytes();
  if (fresh.gpu >= 0 || bytes < worthwhile_bytes) return;
  const auto page_bytes = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const std::uintptr_t skipped = -reinterpret_cast<std::uintptr_t>(fresh.data) % page_bytes;
  madvise(fresh.data + skipped, static_cast<std::size_t>(bytes) - skipped, MADV_HUGEPAGE);
#endif
}

template <class... Arguments, class Protocol>
void bind_protocol(nb::class_<Array>& arrays, const char* name, Protocol protocol) {
  arrays.def_static(name, [protocol](Arguments... arguments) {
    nb::object array = nb::inst_alloc(nb::type<Array>());
    new (nb::inst_ptr<Array>(array)) Array(protocol, arguments...);
    nb::inst_mark_ready(array);
    return array;
  });
}

}  // namespace

bool Arrangement::operator==(const Arrangement& other) const {
  return rank == other.rank && element_bytes == other.element_bytes &&
         std::equal(shape, shape + rank, other.shape) &&
         std::equal(byte_strides, byte_strides + rank, other.byte_strides);
}

// Asked for no format string, NumPy exports every dtype: bfloat16 and datetime64 too.
Array::Array(Buffer, nb::handle exporter) {
  if (PyObject_GetBuffer(exporter.ptr(), &buffer_, PyBUF_STRIDES) != 0) throw nb::python_error();
  set_rank(buffer_.ndim);
  data = static_cast<char*>(buffer_.buf);
  is_writable = buffer_.readonly == 0;
  arrangement.element_bytes = buffer_.itemsize;
  std::copy_n(buffer_.shape, buffer_.ndim, arrangement.shape);
  std::copy_n(buffer_.strides, buffer_.ndim, arrangement.byte_strides);
}

Array::Array(DLPackCapsule, const nb::capsule& capsule) : capsule_(capsule) {
  if (const auto* versioned = contents_of<VersionedTensor>(capsule, "dltensor_versioned")) {
    if (versioned->major_version != 1) {
      refuse("the array speaks DLPack " + std::to_string(versioned->major_version) +
             ", and restride DLPack 1");
    }
    // What is written to a copy would be lost.
    is_writable = (versioned->flags & (dlpack_read_only | dlpack_copied)) == 0;
    take(versioned->tensor);
  } else if (const auto* tensor = contents_of<nb::dlpack::dltensor>(capsule, "dltensor")) {
    take(*tensor);
  } else {
    refuse("the array's __dlpack__ gave no DLPack capsule, or one that has been used");
  }
}

Array::Array(ArrowCapsule, const nb::capsule& capsule, int64_t height, int64_t width,
             int64_t channels)
    : is_writable(false), capsule_(capsule) {
  const int64_t pixel_bytes = channels == 1 ? 1 : 4;
  const auto* bytes = contents_of<ArrowArray>(capsule, "arrow_array");
  if (bytes != nullptr && bytes->child_count == 1) bytes = bytes->children[0];
  if (bytes == nullptr || bytes->buffer_count != 2 || bytes->offset != 0 ||
      bytes->length != height * width * pixel_bytes)
    refuse("the image's pixels are not where Pillow keeps them");
  data = static_cast<char*>(const_cast<void*>(bytes->buffers[1]));
  arrangement = {
      channels == 1 ? 2 : 3, 1, {height, width, channels}, {width * pixel_bytes, pixel_bytes, 1}};
}

int64_t Array::reach_bytes() const {
  int64_t bytes = arrangement.element_bytes;
  for (int i = 0; i < arrangement.rank; ++i) {
    if (arrangement.shape[i] == 0) return 0;
    bytes += (arrangement.shape[i] - 1) * std::max<int64_t>(arrangement.byte_strides[i], 0);
  }
  return bytes;
}

void Array::set_rank(int64_t rank) {
  if (rank < 0 || rank > max_permuted_rank) {
    refuse("the array has " + std::to_string(rank) + " axes, and the limit is " +
           std::to_string(max_permuted_rank));
  }
  arrangement.rank = static_cast<int>(rank);
}

void Array::set_dense_strides() {
  int64_t stride_bytes = arrangement.element_bytes;
  for (int i = arrangement.rank - 1; i >= 0; --i) {
    arrangement.byte_strides[i] = stride_bytes;
    stride_bytes = product(stride_bytes, std::max<int64_t>(arrangement.shape[i], 1));
  }
}

void Array::take(const nb::dlpack::dltensor& tensor) {
  set_rank(tensor.ndim);
  if (tensor.ndim != 0 && tensor.shape == nullptr) refuse("the DLPack tensor has no shape");
  const int bits = tensor.dtype.bits * tensor.dtype.lanes;
  if (bits == 0 || bits % 8 != 0)
    refuse("the array's elements have " + std::to_string(bits) + " bits, not whole bytes");
  gpu = gpu_of(tensor.device);
  dlpack_type = tensor.dtype;
  if (tensor.data != nullptr) data = static_cast<char*>(tensor.data) + tensor.byte_offset;
  arrangement.element_bytes = bits / 8;
  std::copy_n(tensor.shape, tensor.ndim, arrangement.shape);
  if (tensor.strides == nullptr) return set_dense_strides();
  for (int i = 0; i < tensor.ndim; ++i)
    arrangement.byte_strides[i] = product(tensor.strides[i], arrangement.element_bytes);
}

void bind_arrays(nb::module_& module) {
  nb::class_<Array> arrays(module, "Array");
  bind_protocol<nb::handle>(arrays, "of_buffer", Array::Buffer());
  bind_protocol<const nb::capsule&>(arrays, "of_dlpack", Array::DLPackCapsule());
  bind_protocol<const nb::capsule&, int64_t, int64_t, int64_t>(arrays, "of_arrow",
                                                               Array::ArrowCapsule());
  arrays.def_ro("is_writable", &Array::is_writable)
      .def_prop_ro("address",
                   [](const Array& array) { return reinterpret_cast<std::uintptr_t>(array.data); })
      .def_prop_ro("place",
                   [](const Array& array) {
                     const Arrangement& own = array.arrangement;
                     return nb::make_tuple(tuple_of(own.shape, own.rank),
                                           tuple_of(own.byte_strides, own.rank), array.gpu);
                   })
      .def_prop_ro("dlpack_type",
                   [](const Array& array) {
                     const nb::dlpack::dtype type = array.dlpack_type;
                     return nb::make_tuple(type.code, type.bits, type.lanes);
                   })
      .def_prop_ro("reach_bytes", &Array::reach_bytes)
      .def("advise_huge_pages", &advise_huge_pages);
}

}  // namespace restride::python
