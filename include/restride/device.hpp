#pragma once

#include "restride/detail/base/isa.hpp"

namespace restride {
namespace detail {

struct Access;
class DeviceBackend;

}  // namespace detail

/// Whose memory a tensor is in: the CPU's, or one GPU's.
class Device {
 public:
  enum class Kind { cpu, cuda };

  static constexpr Device cpu() { return {Kind::cpu, 0, nullptr}; }

  /// A GPU, numbered as cudaSetDevice() does. Link restride::cuda for this. Whether the GPU exists
  /// is checked when a plan runs, so plans can be made and described without one.
  RESTRIDE_EXPORT static Device cuda(int index = 0);

  constexpr Kind kind() const { return state_.kind; }
  constexpr int index() const { return state_.index; }

  friend constexpr bool operator==(Device a, Device b) {
    return a.kind() == b.kind() && a.index() == b.index();
  }
  friend constexpr bool operator!=(Device a, Device b) { return !(a == b); }

 private:
  friend struct detail::Access;

  constexpr Device(Kind kind, int index, const detail::DeviceBackend* backend)
      : state_{kind, index, backend} {}

  struct State {
    Kind kind;
    int index;
    // A device brings its back end along, so there is no registry, and no GPU code in a program
    // that names no GPU.
    const detail::DeviceBackend* backend;
  } state_;
};

}  // namespace restride
