#pragma once

#include "restride/detail/base/integers.hpp"

namespace restride::detail {

// Lets the library see inside its public classes.
struct Access {
  template <class Class>
  static constexpr auto& state(Class& object) {
    return object.state_;
  }

  template <class Class>
  static constexpr const auto& spec(const Class& format) {
    return format.spec_;
  }

  template <class Class>
  static auto stream(const Class& executor) {
    return executor.stream();
  }

  template <class Class>
  RESTRIDE_PER_ISA static bool is_readable(const Class& values, bool allows_temporary) {
    return values.is_readable(allows_temporary);
  }

  template <class Class>
  RESTRIDE_PER_ISA static void read(const Class& values, int64_t first, int64_t count,
                                    double* numbers) {
    values.read(first, count, numbers);
  }
};

}  // namespace restride::detail
