#include "gpu/trials.hpp"

#include <algorithm>
#include <deque>

#include "cuda/backend.hpp"
#include "cuda/plan/strategies.hpp"
#include "gpu/rig.hpp"
#include "support/number_model.hpp"
#include "support/random_tensor.hpp"

namespace restride::test {
namespace {

// Random bits, or numbers of a size that few transforms saturate.
Bytes random_contents(Random& random, DType type, int64_t bytes) {
  Bytes contents = random_values(bytes, static_cast<std::uint64_t>(random.between(0, 9999)));
  const int64_t count = bytes / type.bytes;
  if (type.kind == DType::Kind::opaque || random.one_in(2)) return contents;
  const auto numbers = random_values<std::int16_t>(count);
  require(convert(view(numbers.data(), "W", {count}), view(contents.data(), type, "W", {count}),
                  Transform::affine(0, 1.0 / 256)));
  return contents;
}

// A NaN's payload may differ. `for_each_offset` lists the elements.
template <class ForEachOffset>
std::string compare(const Bytes& expected, Bytes actual, DType type,
                    ForEachOffset for_each_offset) {
  if (actual != expected && detail::number_of(type) == detail::Number::floating) {
    for_each_offset([&](int64_t offset) {
      if (same_number(type, expected.data() + offset, actual.data() + offset))
        std::copy_n(expected.begin() + offset, type.bytes, actual.begin() + offset);
    });
  }
  if (actual == expected) return "";
  return "first wrong byte: " +
         std::to_string(std::mismatch(actual.begin(), actual.end(), expected.begin()).first -
                        actual.begin());
}

int64_t bytes_to_write(const Layout& layout, const Options& options) {
  return detail::Access::state(options.padding).is_written
             ? detail::payload_bytes(detail::geometry_of(layout))
             : layout.element_count() * layout.dtype().bytes;
}

Padding random_padding(Random& random, DType type) {
  if (is_whole(type) && random.one_in(12)) return Padding::zero_point();
  Padding padding = random.one_in(3) ? Padding::keep() : Padding::zero();
  if (random.one_in(2) || type.bytes > 16 || !detail::is_power_of_two(type.bytes)) return padding;
  auto& state = detail::Access::state(padding);
  state = {true, true, type, {}};
  random.fill(state.bytes, sizeof state.bytes);
  return padding;
}

// Most trials are aligned in some way, since random ones would hardly ever reach the fast kernels.
GpuSetup random_setup(Random& random, DType from, DType to) {
  const auto misalignment = [&](DType type) {
    return random.pick<int64_t>({0, 0, 0, 0, 16, type.bytes, random.between(1, 15)});
  };
  GpuSetup setup;
  setup.src_misalignment = misalignment(from);
  setup.dst_misalignment = misalignment(to);
  setup.options.padding = random_padding(random, to);
  const auto& names = detail::gpu::strategy_names;
  if (!random.one_in(4)) setup.preferred_strategy = names[random.index(std::size(names))];
  if (random.one_in(6)) setup.max_launch_elements = random.pick<int64_t>({256, 1000, 5000});
  return setup;
}

Extents random_gpu_extents(Random& random, int64_t rank, int64_t most_elements) {
  Extents extents = random_extents(random, rank, most_elements);
  const bool rounds_up = !random.one_in(3);
  for (auto& [name, extent] : extents) {
    if (rounds_up && extent > 7) extent = detail::round_up(extent, 16);
  }
  return extents;
}

Features random_features(Random& random) { return {random.one_in(3), random.one_in(3)}; }

DType random_dtype(Random& random) {
  return real_dtypes[random.index(random.one_in(5) ? real_dtypes.size() : 8)];
}

// Some of these do not suit their dtypes, and then the GPU must refuse them as the CPU does.
Transform random_transform(Random& random, int64_t channels, char axis, std::vector<double>& shifts,
                           std::vector<double>& factors) {
  for (int64_t c = random.one_in(2) ? channels : 1; c > 0; --c) {
    shifts.push_back(static_cast<double>(random.between(0, 100)));
    factors.push_back(static_cast<double>(random.between(1, 40)) / 9);
  }
  const Units units = random.pick({Units::pixels, Units::zero_to_one});
  const int64_t kind = random.between(0, 7);
  for (double& shift : shifts)
    shift /= kind >= 5 ? 1 : kind >= 2 && units == Units::zero_to_one ? 101 : -7;
  const Transform transform = kind == 0   ? Transform::cast()
                              : kind == 1 ? Transform::affine(shifts, factors, axis)
                              : kind <= 3 ? Transform::normalise(shifts, factors, units, axis)
                              : kind == 4 ? Transform::denormalise(shifts, factors, units, axis)
                              : kind == 5 ? Transform::quantise(factors, shifts, axis)
                                          : Transform::dequantise(factors, shifts, axis);
  Transform chain = transform.saturate(!random.one_in(3));
  if (random.one_in(4)) chain = Transform::affine(random.between(-3, 3), factors, axis).then(chain);
  if (random.one_in(8)) chain = Transform::normalise(0.5, 3, Units::pixels).then(chain);
  return random.one_in(3) ? chain.exact() : chain;
}

// Along axis A. A map changes that axis's extent to the destination's.
Transform random_mapped_transform(Random& random, bool is_mapped, Extents& extents,
                                  std::vector<double>& shifts, std::vector<double>& factors) {
  const int64_t src_channels = extents['A'];
  if (is_mapped) extents['A'] = random.between(1, 5);
  Transform transform = random_transform(random, random.one_in(8) ? src_channels : extents['A'],
                                         'A', shifts, factors);
  detail::Access::state(transform).axis = 'A';
  if (!is_mapped) return transform;
  IntList sources;
  for (int64_t c = 0; c < extents['A']; ++c)
    sources.push_back(random.between(random.one_in(3) ? -1 : 0, src_channels - 1));
  return transform.channels(sources, 77);
}

TensorModel typed(TensorModel tensor, DType type) {
  detail::Access::state(tensor.layout).geometry.dtype = type;
  return tensor;
}

void choose_sides(Random& random, GpuSetup& setup) {
  (random.one_in(2) ? setup.src_device : setup.dst_device) = Device::cpu();
}

std::string try_move(Random& random, bool crosses_bus, Tally& tally) {
  const int64_t bytes = random.one_in(5) ? random.pick<int64_t>({3, 5, 6, 12, 16, 24, 32, 100})
                                         : random.pick<int64_t>({1, 2, 4, 8});
  const int64_t rank = random.one_in(10) ? random.between(0, max_rank) : random.between(2, 4);
  const Extents extents =
      random_gpu_extents(random, rank, random.pick<int64_t>({2'000, 20'000, 80'000}) / bytes);
  const Features features = rank > 6 ? Features{true, false} : random_features(random);
  const TensorModel from = random_tensor(random, extents, bytes, features, true, true);
  const TensorModel to = random_tensor(random, extents, bytes, features, random.one_in(6), false);
  GpuSetup setup = random_setup(random, from.layout.dtype(), to.layout.dtype());
  if (crosses_bus) choose_sides(random, setup);
  return differs_from_cpu(from, to, setup, tally);
}

std::string try_transform(Random& random, bool crosses_bus, Tally& tally) {
  const DType from_type = random_dtype(random);
  const DType to_type = random.one_in(8) ? from_type : random_dtype(random);
  Extents extents =
      random_gpu_extents(random, random.between(1, 4), random.pick<int64_t>({500, 4'000, 15'000}));
  if (extents.size() == 1) extents['A'] = random.between(1, 20'000);
  const Features features = random_features(random);
  const bool is_mapped = random.one_in(3);
  if (is_mapped || random.one_in(3)) extents['A'] = random.between(1, 6);
  const bool keeps_order = random.one_in(6);
  const TensorModel from =
      random_tensor(random, extents, from_type.bytes, features, keeps_order, true);
  std::vector<double> shifts;
  std::vector<double> factors;
  GpuSetup setup = random_setup(random, from_type, to_type);
  setup.transform = random_mapped_transform(random, is_mapped, extents, shifts, factors);
  const TensorModel to =
      random_tensor(random, extents, to_type.bytes, features, keeps_order, false);
  if (crosses_bus) choose_sides(random, setup);
  return differs_from_cpu(typed(from, from_type), typed(to, to_type), setup, tally);
}

// Its pixels are on the CPU, and perhaps on the GPU too.
struct TestImage {
  TestImage(Random& random, DType type, PixelFormat format, int64_t height, int64_t width,
            bool is_dense) {
    const int64_t row_bytes = width * channel_count(format) * type.bytes;
    const int64_t pitch = row_bytes + (is_dense ? 0 : random.pick({0, 0, 5, 16}));
    memory = random_contents(random, type, (height - 1) * pitch + row_bytes);
    const int64_t first_row = !is_dense && random.one_in(4) ? (height - 1) * pitch : 0;
    on_cpu = given = {memory.data() + first_row,       height, width, format,
                      first_row != 0 ? -pitch : pitch, type};
    if (random.one_in(2)) return;
    uploaded.emplace(memory, random.pick<int64_t>({0, 1, 8}));
    given = on_cpu.on(Device::cuda());
    given.data = uploaded->data() + first_row;
  }

  Bytes memory;
  std::optional<DeviceBuffer> uploaded;
  ConstImage on_cpu{};
  ConstImage given{};
};

}  // namespace

std::string differs_from_cpu(const TensorModel& from, const TensorModel& to, const GpuSetup& setup,
                             Tally& tally) {
  const auto plan_on = [&](Device src, Device dst) {
    return setup.transform
               ? make_plan(from.layout.on(src), to.layout.on(dst), *setup.transform, setup.options)
               : make_plan(from.layout.on(src), to.layout.on(dst), setup.options);
  };
  const Plan reference = plan_on(Device::cpu(), Device::cpu());
  detail::gpu::LaunchChoices choices{setup.preferred_strategy};
  if (setup.max_launch_elements != 0) choices.max_launch_elements = setup.max_launch_elements;
  const detail::gpu::GpuBackend backend(choices);
  const auto steered = [&](Device device) {
    return device == Device::cpu() ? device : backend.device(device.index());
  };
  const Plan plan = plan_on(steered(setup.src_device), steered(setup.dst_device));
  const auto failure = [&](const std::string& what) {
    return what.empty() ? what
                        : what + "\n" + from.history + " -> " + to.history + "\nmisaligned by " +
                              std::to_string(setup.src_misalignment) + " and " +
                              std::to_string(setup.dst_misalignment) + "\n" + plan.describe();
  };
  if (plan.status().code() != reference.status().code())
    return failure(std::string("the CPU says: ") + reference.status().message());
  ++tally[plan.ok() ? plan.strategy() : "refused"];
  if (!plan.ok()) return "";

  // Each buffer is exactly its layout's span, so the user's pointer may lie outside it.
  const auto [src_origin, src_end] = from.span();
  const auto [dst_origin, dst_end] = to.span();
  Random random(static_cast<std::uint64_t>(src_end + dst_end));
  const Bytes source = random_contents(random, from.layout.dtype(), src_end - src_origin);
  Bytes actual = random_values(dst_end - dst_origin);
  Bytes expected = actual;
  require(reference.run(source.data() - src_origin, expected.data() - dst_origin));

  const bool src_on_gpu = setup.src_device != Device::cpu();
  const bool dst_on_gpu = setup.dst_device != Device::cpu();
  const DeviceBuffer src(source, setup.src_misalignment);
  const DeviceBuffer dst(actual, setup.dst_misalignment);
  const DeviceBuffer workspace(plan.device_workspace_bytes());
  Bytes host_workspace(static_cast<std::size_t>(plan.host_workspace_bytes()));
  watch({{src.region(), workspace.region()}, {dst.region(), workspace.region()}});
  const Status status =
      plan.run((src_on_gpu ? src.data() : source.data()) - src_origin,
               (dst_on_gpu ? dst.data() : actual.data()) - dst_origin,
               Stream()
                   .with_device_workspace(workspace.data(), plan.device_workspace_bytes())
                   .with_host_workspace(host_workspace.data(), plan.host_workspace_bytes()));
  if (!status.ok()) return failure(status.message());
  wait_for_gpu();
  const std::string fault =
      watched_fault(src_on_gpu && dst_on_gpu ? bytes_to_write(to.layout, setup.options) : -1);
  if (!fault.empty()) return failure(fault);
  return failure(compare(expected, dst_on_gpu ? dst.read() : actual, to.layout.dtype(),
                         [&, origin = dst_origin](auto visit) {
                           for_each_slot(to, [&](int64_t offset) { visit(offset - origin); });
                         }));
}

Plan plan_that_uses(std::string_view strategy, Device device) {
  const Layout from =
      (strategy == "byte tile" ? Layout(dtype::u8, "CP", {64, 512})
                               : Layout(dtype::i32, "CP", {16, 512}))
          .on(device == Device::cpu()
                  ? device
                  : detail::gpu::backend_preferring(strategy).device(device.index()));
  return strategy == "tile" || strategy == "byte tile"
             ? make_plan(from, from.as("PC"))
             : make_plan(from, from.as("PC", dtype::f32), Transform::cast());
}

namespace {

// Sizes, channel counts and pitches that the narrow and the aligned kernels take, which the wholly
// random trials meet too seldom.
std::string try_aligned(int seed, Tally& tally) {
  Random random(static_cast<std::uint64_t>(seed));
  const bool converts = seed % 3 == 0;
  const bool is_narrow = seed % 3 != 2;
  const DType from_type = converts ? real_dtypes[random.index(8)]
                                   : dtype::opaque(random.pick({1, 2, 4, 8, is_narrow ? 4 : 16}));
  const DType to_type = converts ? real_dtypes[random.index(8)] : from_type;
  const int64_t lanes = 16 / from_type.bytes;
  Extents extents{{'N', random.between(1, 2)},
                  {'H', random.between(1, 3)},
                  {'W', 16 * random.between(1, is_narrow ? 50 : 6)},
                  {'A', is_narrow ? random.pick({random.between(1, 4), random.between(2, 17)})
                                  : lanes * random.between(1, 12)}};
  const bool weaves = random.one_in(2);
  const auto tensor = [&](DType type, bool is_woven) {
    const TermModel row{'H', 0, 1, random.pick({0, 0, 16})};
    const TermModel channels{'A', 0, is_woven ? random.pick({1, 1, 4, 8}) : 1};
    return typed({type.bytes,
                  is_woven ? std::vector<TermModel>{{'N'}, row, {'W'}, channels}
                           : std::vector<TermModel>{{'N'}, channels, row, {'W'}},
                  extents},
                 type);
  };
  const TensorModel from = tensor(from_type, !weaves);
  GpuSetup setup;
  setup.preferred_strategy = is_narrow ? "narrow" : "tile";
  setup.options.padding = random_padding(random, to_type);
  std::vector<double> shifts;
  std::vector<double> factors;
  if (converts)
    setup.transform = random_mapped_transform(random, extents['A'] <= 4 && random.one_in(2),
                                              extents, shifts, factors);
  return differs_from_cpu(from, tensor(to_type, weaves), setup, tally);
}

std::string try_random_move(int seed, Tally& tally) {
  Random random(static_cast<std::uint64_t>(seed));
  return try_move(random, false, tally);
}

std::string try_random_transform(int seed, Tally& tally) {
  Random random(static_cast<std::uint64_t>(seed));
  return try_transform(random, false, tally);
}

std::string try_random_transfer(int seed, Tally& tally) {
  Random random(static_cast<std::uint64_t>(seed));
  return seed % 2 == 0 ? try_move(random, true, tally) : try_transform(random, true, tally);
}

std::string try_random_pack(int seed, Tally& tally) {
  Random random(static_cast<std::uint64_t>(seed));
  const auto random_format = [&] {
    return random.pick({PixelFormat::rgb, PixelFormat::bgr, PixelFormat::rgba, PixelFormat::bgra,
                        PixelFormat::argb});
  };
  const bool only_gathers = random.one_in(6);
  const PixelFormat channels = random_format();
  const DType type = random_dtype(random);
  const int64_t count = random.one_in(20) ? 70 : random.between(1, 5);
  const int64_t height = random.between(1, count > 5 ? 4 : 40);
  const int64_t width = random.between(1, count < 3 ? 280 : 60);
  const int64_t top = random.between(0, height - 1);

  std::vector<double> shifts;
  std::vector<double> factors;
  Packing packing{channels};
  if (!only_gathers) {
    packing = {channels, random_transform(random, channel_count(channels), 'C', shifts, factors),
               random.pick({Placement::same_size(), Placement::centre(), Placement::at(top, 0)}),
               random.between(0, 120)};
    packing.options.padding = random_padding(random, type);
  }
  const bool is_exact = packing.placement.kind == Placement::Kind::same_size;
  const DType usual =
      only_gathers ? type : random.pick({dtype::u8, dtype::u8, dtype::u16, dtype::f32, dtype::f64});
  std::deque<TestImage> images;
  std::vector<ConstImage> on_cpu;
  std::vector<ConstImage> given;
  Permissions permissions;
  for (int64_t i = 0; i < count; ++i) {
    const DType pixel = !only_gathers && random.one_in(10) ? dtype::u16 : usual;
    const PixelFormat format = only_gathers       ? channels
                               : random.one_in(6) ? PixelFormat::grey
                                                  : random_format();
    const int64_t rows = is_exact ? height : random.between(1, height - top);
    const TestImage& image = images.emplace_back(
        random, pixel, format, rows, is_exact ? width : random.between(1, width), only_gathers);
    on_cpu.push_back(image.on_cpu);
    given.push_back(image.given);
    if (image.uploaded) permissions.readable.push_back(image.uploaded->region());
  }

  const Layout layout =
      Layout(type, "NCHW", {count, channel_count(channels), height, width})
          .as(only_gathers ? "NHWC"
                           : random.pick({"NCHW", "NHWC", "NCHW8c", "NHWC2c", "CHWN", "NCHW4w"}));
  Bytes expected = random_values(layout.size_bytes());
  const DeviceBuffer batch(expected, random.pick<int64_t>({0, 0, 3}));
  const Status reference = pack(on_cpu.data(), count, view(expected.data(), layout), packing);
  const DeviceBuffer workspace(device_workspace_bytes(given.data(), count));
  permissions.readable.push_back(workspace.region());
  permissions.writable = {batch.region()};
  watch(permissions);
  const Status status =
      pack(given.data(), count, view(batch.data(), layout.on(Device::cuda())), packing,
           Stream().with_device_workspace(workspace.data(), workspace.region().bytes));
  if (status.code() != reference.code())
    return std::string(status.message()) + ", but the CPU says: " + reference.message();
  ++tally[!status.ok() ? "refused" : only_gathers ? "gather" : "images"];
  wait_for_gpu();
  const std::string fault =
      watched_fault(status.ok() ? bytes_to_write(layout, packing.options) : 0);
  return !fault.empty() ? fault : compare(expected, batch.read(), type, [&](auto visit) {
    for (int64_t offset = 0; offset < layout.size_bytes(); offset += type.bytes) visit(offset);
  });
}

}  // namespace

const std::vector<TrialKind> trial_kinds = {
    {"Moves", try_random_move, 800, {"rows", "narrow", "tile", "byte tile", "scalar tile"}},
    {"Transforms", try_random_transform, 1500, {"rows", "narrow", "scalar tile"}},
    {"AlignedShapes", try_aligned, 1200, {"narrow", "tile"}},
    {"Transfers", try_random_transfer, 1000, {"transfer", "rows", "scalar tile"}},
    {"ImageBatches", try_random_pack, 400, {"images", "gather"}},
    {"Frames", try_random_frames, 400, {"frames"}},
    {"Weights", try_random_weights, 1500, {"nest", "rows"}},
    {"UsualWeights", try_usual_weights, 80, {"nest"}},
    {"DistantPairs", try_distant_pairs, 80, {"nest"}},
    {"Pages", try_random_pages, 100, {"many"}},
    {"EachKernel", try_each_kernel, 2 * kernel_tour_rounds, {"rows", "narrow", "images"}},
};

}  // namespace restride::test
