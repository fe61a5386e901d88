// A trial for each kernel that the library has: every pair of element sizes, in every strategy. The
// wholly random trials would need many thousands of rounds to meet the rarer ones.
#include "gpu/rig.hpp"
#include "gpu/trials.hpp"
#include "support/random_tensor.hpp"

namespace restride::test {
namespace {

struct Types {
  DType from;
  DType to;
  bool converts;
  int64_t misalignment = 0;
  bool is_chain = false;

  Transform transform() const {
    const Transform affine = Transform::affine(3, 0.75);
    return is_chain ? affine.then(Transform::normalise(2, 7, Units::pixels)).exact() : affine;
  }
};

constexpr int moves = 5;
constexpr int casts = 9;
constexpr int type_choices = moves + casts + 3;

DType random_dtype_of(Random& random, int size_bits) {
  return size_bits == 0   ? random.pick({dtype::u8, dtype::i8, dtype::f8e4m3fn, dtype::f8e5m2})
         : size_bits == 1 ? random.pick({dtype::u16, dtype::i16, dtype::f16, dtype::bf16})
                          : dtype::f32;
}

// Moves of 1 to 16 bytes, casts between 1, 2 and 4, and the three that take any dtypes.
Types types_for(Random& random, int choice) {
  if (choice < moves) return {dtype::opaque(1 << choice), dtype::opaque(1 << choice), false};
  if (choice < moves + casts) {
    return {random_dtype_of(random, (choice - moves) / 3),
            random_dtype_of(random, (choice - moves) % 3), true};
  }
  if (choice == moves + casts) return {dtype::f16, dtype::f32, true, 1};
  return {dtype::u16, dtype::f64, true, 0, choice == moves + casts + 2};
}

struct Route {
  const char* strategy;
  const char* from;
  const char* to;
  int64_t channels;
};

constexpr Route routes[] = {
    {"narrow", "CP", "PC", 3},     {"narrow", "PC", "CP", 3},       {"tile", "CP", "PC", 16},
    {"rows", "CP", "PC", 3},       {"scalar tile", "CP", "PC", 19}, {"rows", "CP", "CP", 3},
    {"byte tile", "CP", "PC", 35},
};

std::string try_route(Random& random, const Route& route, const Types& types, Tally& tally) {
  const Extents extents{{'C', route.channels}, {'P', 16 * random.between(130, 160)}};
  const auto tensor = [&](DType type, const char* format) {
    TensorModel model(type.bytes, format, extents);
    detail::Access::state(model.layout).geometry.dtype = type;
    return model;
  };
  GpuSetup setup;
  setup.preferred_strategy = route.strategy;
  setup.src_misalignment = types.misalignment;
  if (types.converts) setup.transform = types.transform();
  return differs_from_cpu(tensor(types.from, route.from), tensor(types.to, route.to), setup, tally);
}

// A picture that is only copied goes in elements as wide as its pitch allows.
std::string try_pack(Random& random, const Types& types, Tally& tally) {
  constexpr int64_t height = 19;
  const int64_t width = 16 * random.between(9, 12);
  const DType from = types.converts ? types.from : dtype::u8;
  const int64_t pitch_bytes = width * 3 * from.bytes + types.from.bytes;
  const Layout batch = Layout(types.converts ? types.to : from, "CHW", {3, height, width})
                           .as(types.converts ? "CHW" : "HWC");
  const Packing packing{PixelFormat::rgb, types.converts ? types.transform() : Transform::cast()};
  const auto pack_on = [&](Device device, const void* pixels, void* dst) {
    require(pack({pixels, height, width, PixelFormat::rgb, pitch_bytes, from, device},
                 view(dst, batch.on(device)), packing));
  };

  // With a bit of each exponent cleared there is no NaN, whose payload might differ.
  Bytes source = random_values(height * pitch_bytes);
  for (std::uint8_t& byte : source) byte &= 0xBF;
  Bytes expected(static_cast<std::size_t>(batch.size_bytes()));
  pack_on(Device::cpu(), source.data(), expected.data());
  const DeviceBuffer src(source, types.misalignment);
  const DeviceBuffer dst(batch.size_bytes());
  watch({{src.region()}, {dst.region()}});
  pack_on(Device::cuda(), src.data(), dst.data());
  wait_for_gpu();
  ++tally[types.converts ? "images" : "gather"];
  const std::string fault = watched_fault(batch.size_bytes());
  return !fault.empty() || dst.read() == expected ? fault : "the packed image is wrong";
}

constexpr int route_count = std::size(routes);

}  // namespace

// With no common factor, the two remainders of a seed go through every combination.
static_assert(kernel_tour_rounds == type_choices * (route_count + 4) &&
              detail::gcd(type_choices, route_count + 4) == 1);

std::string try_each_kernel(int seed, Tally& tally) {
  Random random(static_cast<std::uint64_t>(seed));
  const Types types = types_for(random, seed % type_choices);
  const int route = seed % (route_count + 4);
  if (route < route_count) return try_route(random, routes[route], types, tally);
  if (route == route_count) return try_pack(random, types, tally);
  if (route == route_count + 1) return try_usual_weights(seed / (route_count + 4), tally);
  if (route == route_count + 2)
    return try_pages(random, types.from, types.to,
                     types.converts ? std::optional(types.transform()) : std::nullopt, tally);
  return try_frames_into(random, types.converts ? types.to : dtype::u8, types.transform(),
                         types.misalignment, tally);
}

}  // namespace restride::test
