// Trials of 4-bit elements, block scales and lists of buffers.
#include <tuple>

#include "cuda/backend.hpp"
#include "gpu/rig.hpp"
#include "gpu/trials.hpp"
#include "support/weights.hpp"

namespace restride::test {

namespace {

std::string try_weights(const WeightCase& drawn, Random& random, bool may_misalign, Tally& tally) {
  const auto upload = [&](const std::optional<StoredTensor>& tensor) {
    const int64_t elements = may_misalign && random.one_in(4) ? random.between(1, 3) : 0;
    return tensor ? DeviceBuffer(tensor->bytes, elements * tensor->dtype.bytes) : DeviceBuffer(0);
  };
  const DeviceBuffer src = upload(drawn.src);
  const DeviceBuffer dst = upload(drawn.dst);
  const DeviceBuffer factors = upload(drawn.scales);
  const DeviceBuffer zero_points = upload(drawn.zero_points);
  const detail::gpu::GpuBackend backend({nullptr, random.one_in(8) ? 500 : int64_t{1} << 30});
  const Plan plan = drawn.plan(backend.device(0), {}, factors.data(), zero_points.data());

  // Half of a byte is kept by reading it.
  watch({{src.region(), factors.region(), zero_points.region(), dst.region()}, {dst.region()}});
  const Status status = plan.run(drawn.src.pointer(src.data()), drawn.dst.pointer(dst.data()));
  wait_for_gpu();
  const bool has_gaps = drawn.description().find("pitch") != std::string::npos;
  if (status.code() == StatusCode::unsupported && (has_gaps || !drawn.must_be_accepted()))
    return ++tally["refused"], "";
  if (!status.ok()) return status.message();
  ++tally[plan.strategy()];
  const std::string fault = watched_fault(-1);
  return fault.empty() ? drawn.fault_of(dst.read()) : fault + ": " + drawn.description();
}

}  // namespace

std::string try_random_weights(int seed, Tally& tally) {
  Random random(static_cast<std::uint64_t>(seed));
  return try_weights(random_weight_case(random), random, true, tally);
}

std::string try_usual_weights(int seed, Tally& tally) {
  using Kind = WeightCase::Kind;
  const std::tuple<Kind, DType, DType> jobs[] = {{Kind::move, dtype::i4, dtype::i4},
                                                 {Kind::dequantise, dtype::u4, dtype::f16},
                                                 {Kind::dequantise, dtype::f4e2m1fn, dtype::f32},
                                                 {Kind::dequantise, dtype::i8, dtype::bf16},
                                                 {Kind::dequantise, dtype::f8e4m3fn, dtype::f32},
                                                 {Kind::quantise, dtype::bf16, dtype::u4},
                                                 {Kind::quantise, dtype::f32, dtype::i4},
                                                 {Kind::quantise, dtype::f16, dtype::f4e2m1fn}};
  const auto [kind, from, to] = jobs[static_cast<std::size_t>(seed) % std::size(jobs)];
  Random random(static_cast<std::uint64_t>(seed));
  return try_weights(usual_weight_case(random, kind, from, to), random, false, tally);
}

std::string try_distant_pairs(int seed, Tally& tally) {
  Random random(static_cast<std::uint64_t>(seed));
  const int64_t half = random.pick<int64_t>({100, 128, 130, 256});
  std::vector<float> scales;
  for (int64_t i = 0; i < 2 * half; ++i)
    scales.push_back(static_cast<float>(random.between(8, 40)));
  const Layout from(dtype::u8, "C", {2 * half});
  const Layout to = Layout(dtype::u4, "AB", {half, 2}).merge("BA", 'C');
  const Transform quantise = Transform::quantise(scales, 0, 'C');
  const Bytes values = random_values(2 * half);
  Bytes expected = random_values(half, 2);
  const DeviceBuffer src(values);
  const DeviceBuffer dst(expected);
  require(make_plan(from, to, quantise).run(values.data(), expected.data()));
  watch({{src.region(), dst.region()}, {dst.region()}});
  require(make_plan(from.on(Device::cuda()), to.on(Device::cuda()), quantise)
              .run(src.data(), dst.data()));
  wait_for_gpu();
  ++tally["nest"];
  const std::string fault = watched_fault(-1);
  return !fault.empty() || dst.read() == expected ? fault : "the pairs are wrong";
}

std::string try_pages(Random& random, DType from, DType to,
                      const std::optional<Transform>& transform, Tally& tally) {
  const int64_t pages = random.pick<int64_t>({3, 20, 131});
  const Layout page(from, "SHD", {random.between(1, 3) * 2, 3, random.between(1, 5) * 2});
  const Layout gathered = page.as(random.pick({"HDS", "HDS", "HSD4s"}), to);
  const auto plan_on = [&](Device device) {
    return transform ? make_plan(page.on(device), gathered.on(device), *transform)
                     : make_plan(page.on(device), gathered.on(device));
  };
  // With the second pitch, the pages differ in their alignment.
  const int64_t pitch =
      random.one_in(4) ? page.size_bytes() + from.bytes : detail::round_up(page.size_bytes(), 16);
  const int64_t gathered_pitch = detail::round_up(gathered.size_bytes(), 16);
  std::vector<int64_t> order;
  for (int64_t i = 0; i < pages; ++i) order.push_back(i);
  random.shuffle(order);
  const auto gather = [&](Device device, const std::uint8_t* pool, std::uint8_t* result) {
    std::vector<const void*> sources;
    std::vector<void*> destinations;
    for (const int64_t i : order) {
      destinations.push_back(result + static_cast<int64_t>(sources.size()) * gathered_pitch);
      sources.push_back(pool + i * pitch);
    }
    require(plan_on(device).run_many(sources.data(), destinations.data(), pages));
  };

  // With a bit of each exponent cleared there is no NaN, whose payload might differ.
  Bytes pool = random_values(pages * pitch);
  for (std::uint8_t& byte : pool) byte &= 0xBF;
  Bytes expected = random_values(pages * gathered_pitch, 2);
  const DeviceBuffer src(pool);
  const DeviceBuffer dst(expected);
  gather(Device::cpu(), pool.data(), expected.data());
  watch({{src.region()}, {dst.region()}});
  gather(Device::cuda(), src.data(), dst.data());
  wait_for_gpu();
  ++tally["many"];
  const std::string fault = watched_fault(pages * gathered.size_bytes());
  return !fault.empty() || dst.read() == expected ? fault : "the gathered pages are wrong";
}

std::string try_random_pages(int seed, Tally& tally) {
  Random random(static_cast<std::uint64_t>(seed));
  const DType from = random.pick({dtype::f16, dtype::f8e4m3fn, dtype::f32, dtype::u4});
  if (random.one_in(2)) return try_pages(random, from, from, {}, tally);
  const DType to = from != dtype::u4 && random.one_in(3) ? dtype::f64 : dtype::bf16;
  return try_pages(random, from, to, Transform::dequantise({0.5, 2, 3}, 0, 'H'), tally);
}

}  // namespace restride::test
