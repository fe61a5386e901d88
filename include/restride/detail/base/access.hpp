#pragma once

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
  static constexpr bool is_readable(const Class& values) {
    return values.is_readable();
  }
};

}  // namespace restride::detail
