// The interface between the entry points, which check everything first, and the devices.
#pragma once

#include <string>

#include "restride/detail/base/opaque.hpp"
#include "restride/detail/lower/conversion.hpp"
#include "restride/detail/lower/share.hpp"
#include "restride/device.hpp"
#include "restride/options.hpp"
#include "restride/stream.hpp"

namespace restride::detail {

class Backend;
struct Batch;
struct FrameBatch;

// Where and how a conversion is to run.
struct Settings {
  Device from = Device::cpu();
  Device to = Device::cpu();
  Tier tier = Tier::portable;
  Stores stores = Stores::automatic;
  const Choice* measured = nullptr;
  const MachineProfile* profile = nullptr;  // In place of the one that is built in.
  // The CPU's back end, which a transfer to or from a GPU uses for its own half of the work.
  const Backend* cpu = nullptr;
};

// One run.
struct Call {
  const void* src;
  void* dst;
  const Executor* executor;  // Null for the calling thread, or a GPU's default stream.
  Part part;                 // With an executor, the whole run.
};

// The buffers of several runs.
struct BufferLists {
  const void* const* sources;
  void* const* destinations;
  int64_t count;
};

// What back ends keep in a plan.
struct Prepared {
  int max_parts = 1;
  int64_t device_workspace_bytes = 0;
  int64_t host_workspace_bytes = 0;
  Opaque<19 * 1024 + 768> for_cpu;
  Opaque<2 * 1024> for_gpu;
};

class Backend {
 public:
  virtual Status prepare(const Conversion& conversion, const Settings& settings,
                         Prepared& prepared) const = 0;

  virtual Status run(const Conversion& conversion, const Prepared& prepared,
                     const Call& call) const = 0;

  // What prepare() and run() would do, without keeping anything.
  virtual Status run_once(const Conversion& conversion, const Settings& settings,
                          const Call& call) const = 0;

  // Returns the main strategy, and adds lines for people to `out` if that is not null.
  virtual const char* describe(const Conversion& conversion, const Prepared& prepared,
                               std::string* out) const = 0;

 protected:
  Backend() = default;
  Backend(const Backend&) = default;
  Backend& operator=(const Backend&) = default;
  ~Backend() = default;
};

// It is apart from Backend so that a program which packs no images has no code for them.
class Packer {
 public:
  // The call has no source, since each image has its own.
  virtual Status pack(const Batch& batch, const Settings& settings, const Call& call) const = 0;

 protected:
  Packer() = default;
  Packer(const Packer&) = default;
  Packer& operator=(const Packer&) = default;
  ~Packer() = default;
};

// What a Device other than the CPU points to.
class DeviceBackend : public Backend, public Packer {
 public:
  // The CPU's counterparts are not behind an interface, so that only programs which use them link
  // them.
  virtual Status run_many(const Conversion& conversion, const Prepared& prepared,
                          const BufferLists& buffers, const Executor* executor) const = 0;
  virtual Status pack_frames(const FrameBatch& batch, const Settings& settings,
                             const Call& call) const = 0;
};

inline namespace RESTRIDE_ISA {

// A GPU's back end takes every conversion that has a side on it.
inline const Backend& backend_for(const Settings& settings) {
  const Device& device = settings.to != Device::cpu() ? settings.to : settings.from;
  return device == Device::cpu() ? *settings.cpu : *Access::state(device).backend;
}

inline const Packer& packer_for(const Device& device, const Packer& cpu) {
  return device == Device::cpu() ? cpu : *Access::state(device).backend;
}

inline Text text_of(const Device& device) {
  return device == Device::cpu() ? text("cpu") : text("cuda:{}", {device.index()});
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
