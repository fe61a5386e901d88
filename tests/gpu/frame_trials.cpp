// The trials of pack() with frames.
#include <deque>

#include "gpu/rig.hpp"
#include "gpu/trials.hpp"
#include "support/random_frames.hpp"

namespace restride::test {
namespace {

// Each frame is on the GPU, at any alignment, or else on the CPU.
std::string frames_differ_from_cpu(Random& random, const RandomPack& call, int64_t misalignment,
                                   Tally& tally) {
  std::deque<DeviceBuffer> uploaded;
  std::vector<Frame> wholes;
  Permissions permissions;
  for (const FrameModel& model : call.models) {
    Addresses addresses;
    for (const Bytes& buffer : model.buffers) {
      addresses.push_back(uploaded.emplace_back(buffer, random.pick<int64_t>({0, 0, 1})).data());
      permissions.readable.push_back(uploaded.back().region());
    }
    wholes.push_back(random.one_in(3) ? model.here() : model.at(addresses).on(Device::cuda()));
  }
  std::vector<Frame> on_cpu;
  std::vector<Frame> given;
  for (const RandomPack::Row& row : call.rows) {
    on_cpu.push_back(row.cut_from(call.models[row.model].here()));
    given.push_back(row.cut_from(wholes[row.model]));
  }

  Bytes expected = random_values(call.layout.size_bytes());
  const DeviceBuffer batch(expected, misalignment);
  require(pack(on_cpu, view(expected.data(), call.layout), call.packing));
  const DeviceBuffer workspace(
      device_workspace_bytes(given.data(), static_cast<int64_t>(given.size())));
  permissions.readable.push_back(workspace.region());
  permissions.writable = {batch.region()};
  watch(permissions);
  require(pack(given, view(batch.data(), call.layout.on(Device::cuda())), call.packing,
               Stream().with_device_workspace(workspace.data(), workspace.region().bytes)));
  wait_for_gpu();
  ++tally["frames"];
  const std::string fault = watched_fault(-1);
  return !fault.empty() || batch.read() == expected ? fault : "the packed frames are wrong";
}

}  // namespace

std::string try_random_frames(int seed, Tally& tally) {
  Random random(static_cast<std::uint64_t>(seed));
  const RandomPack call(random, seed % 25 == 0 ? 200 : 40);
  return frames_differ_from_cpu(random, call, random.pick<int64_t>({0, 0, 0, 3}), tally);
}

std::string try_frames_into(Random& random, DType type, const Transform& transform,
                            int64_t misalignment, Tally& tally) {
  RandomPack call(random, 40);
  call.models = {FrameModel(random, FrameKind::nv12, {30, 50})};
  call.rows = {{0, 1, 3, {28, 45}, 0, false}};
  call.packing = {PixelFormat::bgr, transform};
  call.packing.resize = Resize::letterbox();
  call.layout = Layout(type, "CHW", {3, 37, 37});
  return frames_differ_from_cpu(random, call, misalignment, tally);
}

}  // namespace restride::test
