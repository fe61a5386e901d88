// The data behind a Layout: a function from coordinates to byte offsets.
#pragma once

#include "restride/detail/base/fixed_vector.hpp"
#include "restride/detail/element/dtype_table.hpp"
#include "restride/int_list.hpp"
#include "restride/status.hpp"

namespace restride::detail {

inline constexpr int max_digits = 4;

struct Digit {
  int64_t size;
  int64_t stride_bytes;
};

// An axis numbers its slots in mixed radix. A plain axis has one digit. C in NCHW8c has two: slot
// 19 is 3 in the inner digit and 2 in the outer, and each digit has a stride of its own.
//
//   slots:  | unused | pad_before |      extent      | pad_after | unused |
//                                 ^ first
struct Axis {
  char name;
  int64_t extent;
  int64_t first;
  int64_t pad_before;
  int64_t pad_after;
  FixedVector<Digit, max_digits> digits;  // Innermost first.
};

// With 4-bit elements, every "byte" in here is half of one, and the low half has the even number.
// Such a geometry is thus the very one that u8 would have, and formats, reshapes and overlap need
// no code for it.
struct Geometry {
  DType dtype;
  int64_t offset_bytes;  // From the user's pointer to slot 0 of every axis.
  int64_t size_bytes;    // Of the buffer behind the user's pointer.
  FixedVector<Axis, max_rank> axes;
};

// The bytes [begin, end), relative to some pointer.
struct ByteRange {
  int64_t begin;
  int64_t end;
};

inline namespace RESTRIDE_ISA {

// Names for axes that have only positions. `rank` is at most max_rank.
constexpr std::string_view letters(int rank) { return {"ABCDEFGHIJKL", to_size(rank)}; }

constexpr Axis plain_axis(char name, int64_t extent, int64_t stride_bytes) {
  return {name, extent, 0, 0, 0, {{{extent, stride_bytes}}, 1}};
}

// The same in place, without clearing the unused digits.
constexpr void set_plain_axis(Axis& axis, char name, int64_t extent, int64_t stride_bytes) {
  axis.name = name;
  axis.extent = extent;
  axis.first = axis.pad_before = axis.pad_after = 0;
  axis.digits.clear();
  axis.digits.push_back({extent, stride_bytes});
}

constexpr int64_t padded_extent(const Axis& axis) {
  return axis.pad_before + axis.extent + axis.pad_after;
}

// The number of slots that one step of a digit covers.
constexpr int64_t place_of(const Axis& axis, int digit) {
  int64_t place = 1;
  for (int i = 0; i < digit; ++i) place *= axis.digits[i].size;
  return place;
}

constexpr int64_t slot_count(const Axis& axis) { return place_of(axis, axis.digits.size()); }

constexpr int64_t slot_offset_bytes(const Axis& axis, int64_t slot) {
  int64_t offset = 0;
  for (int i = 0; i + 1 < axis.digits.size(); ++i) {
    offset += slot % axis.digits[i].size * axis.digits[i].stride_bytes;
    slot /= axis.digits[i].size;
  }
  return offset + slot * axis.digits.back().stride_bytes;
}

// The position of the axis with this name, or -1.
constexpr int find_axis(const Geometry& geometry, char name) {
  const char wanted = upper_case(name);
  for (int i = 0; i < geometry.axes.size(); ++i) {
    if (geometry.axes[i].name == wanted) return i;
  }
  return -1;
}

constexpr Text axis_names(const Geometry& geometry) {
  Text names{};
  for (const Axis& axis : geometry.axes) append_char(names, axis.name);
  return names;
}

// Stands in for an axis that a layout lacks, and for the source of padding.
inline constexpr Axis constant_axis = plain_axis('?', 1, 0);

constexpr const Axis& axis_or_constant(const Geometry& geometry, char name) {
  const int index = find_axis(geometry, name);
  return index < 0 ? constant_axis : geometry.axes[index];
}

constexpr IntList extents_of(const Geometry& geometry) {
  IntList extents;
  for (const Axis& axis : geometry.axes) extents.push_back(axis.extent);
  return extents;
}

// "(1, 3, 224, 224)".
constexpr Text text_of(const IntList& list) {
  Text result = text("(");
  for (const int64_t value : list) append(result, result.length > 1 ? ", {}" : "{}", {value});
  append(result, ")");
  return result;
}

// "f32 NCHW (1, 3, 224, 224)".
constexpr Text text_of(const Geometry& geometry) {
  return text("{} {} {}",
              {text_of(geometry.dtype), axis_names(geometry), text_of(extents_of(geometry))});
}

constexpr int64_t element_count(const Geometry& geometry) {
  int64_t count = 1;
  for (const Axis& axis : geometry.axes) count = saturating_product(count, axis.extent);
  return count;
}

// The bytes of the elements and their padding, without any gaps.
constexpr int64_t payload_bytes(const Geometry& geometry) {
  int64_t bytes = geometry.dtype.bytes;
  for (const Axis& axis : geometry.axes) bytes = saturating_product(bytes, padded_extent(axis));
  return bytes;
}

// Covers every slot. Each end saturates just past max_bytes.
constexpr ByteRange span_of(const Geometry& geometry) {
  ByteRange span{geometry.offset_bytes, geometry.offset_bytes + geometry.dtype.bytes};
  for (const Axis& axis : geometry.axes) {
    if (axis.extent == 0) return {0, 0};
    for (const Digit& digit : axis.digits) {
      const int64_t reach = saturating_product(digit.size - 1, magnitude(digit.stride_bytes));
      if (digit.stride_bytes < 0) {
        span.begin = greater(span.begin - reach, -max_bytes - 1);
      } else {
        span.end = lesser(span.end + reach, max_bytes + 1);
      }
    }
  }
  return span;
}

// How many of a geometry's units a real byte has.
constexpr int64_t units_per_byte(DType type) { return has_4_bits(type) ? 2 : 1; }

// The real bytes that hold a range of such units.
constexpr ByteRange in_whole_bytes(ByteRange units, DType type) {
  return has_4_bits(type) ? ByteRange{units.begin >> 1, (units.end + 1) >> 1} : units;
}

constexpr ByteRange byte_span_of(const Geometry& geometry) {
  return in_whole_bytes(span_of(geometry), geometry.dtype);
}

RESTRIDE_COLD constexpr Status too_large(const IntList& extents, DType dtype) {
  return fail(StatusCode::overflow, "size overflow: {} of {} spans more than {} bytes",
              {text_of(extents), text_of(dtype), max_bytes});
}

// Once this passes, offsets and counts can be computed with plain arithmetic.
constexpr Status check_size(const Geometry& geometry) {
  const ByteRange span = span_of(geometry);
  if (payload_bytes(geometry) > max_bytes || span.end - span.begin > max_bytes) {
    return too_large(extents_of(geometry), geometry.dtype);
  }
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
