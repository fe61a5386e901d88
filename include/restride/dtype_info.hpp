// Questions about dtypes, for programs that learn theirs from a file or a command line.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "restride/detail/element/dtype_table.hpp"

namespace restride::dtype {

/// Every dtype that has a name.
RESTRIDE_PER_ISA constexpr auto all() {
  std::array<DType, std::size(detail::named_dtypes)> types{};
  for (std::size_t i = 0; i < types.size(); ++i) types[i] = detail::named_dtypes[i].dtype;
  return types;
}

/// "f32", "bool" or "opaque(3)".
RESTRIDE_PER_ISA inline std::string name(DType type) { return detail::text_of(type).chars; }

/// The dtype whose name() this is. Opaque ones are not found.
RESTRIDE_PER_ISA constexpr std::optional<DType> named(std::string_view name) {
  for (const detail::NamedDType& row : detail::named_dtypes) {
    if (row.name == name) return row.dtype;
  }
  return std::nullopt;
}

/// Of one element.
RESTRIDE_PER_ISA constexpr int64_t bits(DType type) { return detail::bits_of(type); }

/// Whether every Transform can read and write it. 4-bit elements take only some.
RESTRIDE_PER_ISA constexpr bool is_real(DType type) { return detail::is_real(type); }

/// i4 and u4 are integers, and bool is not.
RESTRIDE_PER_ISA constexpr bool is_integer(DType type) {
  return detail::number_of(type) == detail::Number::integer || type == i4 || type == u4;
}

/// The value of a fully bright or opaque pixel: 255 in u8, 65535 in u16, and 1 in a float.
RESTRIDE_PER_ISA constexpr double full_scale(DType pixel) {
  if (pixel == i4 || pixel == u4) return pixel == i4 ? 7 : 15;
  return is_integer(pixel) ? detail::full_scale(pixel) : 1;
}

/// NumPy's dtype.kind, such as 'f' or 'u', or 0 if NumPy has no such type.
RESTRIDE_PER_ISA constexpr char numpy_kind(DType type) { return detail::row_of(type).npy_kind; }

}  // namespace restride::dtype
