// Holds each kind of conversion to the instructions and sectors in budgets.tsv, so that a kernel
// cannot grow unnoticed. It prints the counts, beside those of the reference kernels.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "gpu/ptx/fixture.hpp"
#include "gpu/reference_kernels.hpp"

namespace restride::test {
namespace {

// Its few multiprocessors make a batch of a megabyte a large one.
constexpr int small_gpu = 2;

struct Counts {
  double instructions_per_kb;
  double sectors_over_ideal;
  int64_t bank_conflicts;
};

using Conversion = std::function<void(const void* src, void* dst, Device device)>;

Counts count(int64_t src_bytes, int64_t dst_bytes, const Conversion& conversion) {
  // Bytes that are ordinary numbers in every float type, so that no NaN's payload matters.
  Bytes source = random_values(src_bytes);
  for (std::uint8_t& byte : source) byte = (byte & 0xBF) | 0x20;
  Bytes expected(static_cast<std::size_t>(dst_bytes));
  conversion(source.data(), expected.data(), Device::cpu());

  ptx::StandIn::instance().selected_gpu = small_gpu;
  const DeviceBuffer src(source);
  const DeviceBuffer dst(dst_bytes);
  watch({{src.region()}, {dst.region()}});
  KernelExecutor::instance().counts_traffic = true;
  conversion(src.data(), dst.data(), Device::cuda(small_gpu));
  EXPECT_EQ(watched_fault(dst_bytes), "");
  EXPECT_TRUE(dst.read() == expected);

  const Traffic& traffic = KernelExecutor::instance().traffic;
  const auto bytes = static_cast<double>(src_bytes + dst_bytes);
  return {static_cast<double>(traffic.warp_instructions) * 1024 / bytes,
          static_cast<double>(traffic.loaded_sectors + traffic.stored_sectors) * 32 / bytes,
          traffic.bank_conflicts};
}

// If there is a reference kernel, it runs on the GPU in the library's place.
Counts count_plan(const Layout& from, const Layout& to,
                  const std::optional<Transform>& transform = {},
                  const std::function<cudaError_t(const void*, void*)>& reference = {}) {
  return count(from.size_bytes(), to.size_bytes(), [&](const void* src, void* dst, Device device) {
    if (reference && device != Device::cpu()) {
      ASSERT_EQ(reference(src, dst), cudaSuccess);
    } else {
      require((transform ? make_plan(from.on(device), to.on(device), *transform)
                         : make_plan(from.on(device), to.on(device)))
                  .run(src, dst));
    }
  });
}

const std::vector<float> offsets{10, 20, 30};
const std::vector<float> scales{0.25F, 0.3F, 0.7F};
const std::vector<double> means{0.485, 0.456, 0.406};
const std::vector<double> deviations{0.229, 0.224, 0.225};
const Transform normalise = Transform::normalise(means, deviations, Units::zero_to_one);

Counts count_pack(DType type, int64_t height, int64_t width) {
  constexpr int64_t pictures = 4;
  const Layout batch(type, "NCHW", {pictures, 3, 80, 640});
  const int64_t picture_bytes = height * width * 3;
  return count(pictures * picture_bytes, batch.size_bytes(),
               [&](const void* src, void* dst, Device device) {
                 std::vector<ConstImage> images;
                 for (int64_t i = 0; i < pictures; ++i) {
                   images.push_back(image(static_cast<const std::uint8_t*>(src) + i * picture_bytes,
                                          height, width, PixelFormat::bgr)
                                        .on(device));
                 }
                 require(pack(images.data(), pictures, view(dst, batch.on(device)),
                              {PixelFormat::rgb, normalise, Placement::centre(), 114}));
               });
}

// 1080p into a square of f16 planes.
Counts count_nv12_letterbox(int side, bool is_reference) {
  constexpr int height = 1080;
  constexpr int width = 1920;
  constexpr int64_t frame_bytes = height * width * 3 / 2;
  const Layout input(dtype::f16, "CHW", {3, side, side});
  const int rows = side * height / width;
  const bench::Nv12Letterbox job{height,
                                 width,
                                 side,
                                 side,
                                 rows,
                                 side,
                                 (side - rows) / 2,
                                 0,
                                 1 / (1.0 * rows / height),
                                 1 / (1.0 * side / width),
                                 114,
                                 {offsets[0], offsets[1], offsets[2]},
                                 {scales[0], scales[1], scales[2]}};
  Packing packing{PixelFormat::rgb, Transform::affine(offsets, scales), Placement::centre(), 114};
  packing.resize = Resize::letterbox();
  return count(frame_bytes, input.size_bytes(), [&](const void* src, void* dst, Device device) {
    if (is_reference && device != Device::cpu()) {
      ASSERT_EQ(bench::queue_nv12_letterbox(job, src, dst, nullptr), cudaSuccess);
    } else {
      require(pack(Frame::nv12(height, width, {src, frame_bytes}).on(device),
                   view(dst, input.on(device)), packing));
    }
  });
}

using Cases = std::map<std::string, std::function<Counts()>>;

void add_move(Cases& cases, const std::string& name, const Layout& from, const char* to) {
  cases[name] = [=] { return count_plan(from, from.as(to)); };
}

void add_transposes(Cases& cases, DType type) {
  const std::string suffix = std::string("_") + detail::text_of(type).chars;
  const int64_t cols = 2048 / type.bytes;
  add_move(cases, "tile" + suffix, {type, "HW", {256, cols}}, "WH");
  add_move(cases, "odd" + suffix, {type, "HW", {255, cols - 3}}, "WH");
  add_move(cases, "features" + suffix, {type, "NCHW", {4 / type.bytes, 64, 56, 56}}, "NHWC");
  add_move(cases, "to_planes" + suffix, {type, "NHWC", {4 / type.bytes, 80, 640, 3}}, "NCHW");
  add_move(cases, "to_pixels" + suffix, {type, "NCHW", {4 / type.bytes, 3, 80, 640}}, "NHWC");
  cases["reference_tile" + suffix] = [=] {
    const Layout from(type, "HW", {256, cols});
    return count_plan(from, from.as("WH"), {}, [&](const void* src, void* dst) {
      return bench::queue_textbook_tile({type.bytes, 1, 256, static_cast<unsigned>(cols)}, src, dst,
                                        nullptr);
    });
  };
}

void add_normalising(Cases& cases, DType type) {
  const std::string suffix = std::string("_") + detail::text_of(type).chars;
  const Layout even(dtype::u8, "NHWC", {4, 80, 640, 3});
  const Layout odd(dtype::u8, "NHWC", {4, 79, 637, 3});
  cases["normalise" + suffix] = [=] { return count_plan(even, even.as("NCHW", type), normalise); };
  cases["normalise_odd" + suffix] = [=] {
    return count_plan(odd, odd.as("NCHW", type), normalise);
  };
  cases["normalise_exact" + suffix] = [=] {
    return count_plan(even, even.as("NCHW", type), normalise.exact());
  };
  cases["pack" + suffix] = [=] { return count_pack(type, 80, 640); };
  cases["pack_letterbox" + suffix] = [=] { return count_pack(type, 45, 640); };
  cases["pack_odd" + suffix] = [=] { return count_pack(type, 79, 637); };
  cases["reference_normalise" + suffix] = [=] {
    const bench::PixelBatch batch{type.bytes,
                                  4,
                                  80 * 640,
                                  false,
                                  {offsets[0], offsets[1], offsets[2]},
                                  {scales[0], scales[1], scales[2]}};
    return count_plan(even, even.as("NCHW", type), Transform::affine(offsets, scales),
                      [&](const void* src, void* dst) {
                        return bench::queue_pixel_a_thread(batch, src, dst, nullptr);
                      });
  };
}

// 256 x 2048 weights. Their f16 scales follow them in the same buffer.
Counts count_blocks(DType from_type, DType to_type, char axis, const char* format) {
  const Layout from(from_type, "KN", {256, 2048});
  const Layout to = from.as(format, to_type);
  const Layout per_block(dtype::f16, "KN", {axis == 'K' ? 8 : 256, axis == 'K' ? 2048 : 64});
  return count(from.size_bytes() + per_block.size_bytes(), to.size_bytes(),
               [&](const void* src, void* dst, Device device) {
                 const ConstView tensor(static_cast<const char*>(src) + from.size_bytes(),
                                        per_block.on(device));
                 const BlockScales blocks = BlockScales(tensor, axis, 32).with_zero_point(8);
                 const Transform transform = to_type == dtype::u4 ? Transform::quantise(blocks)
                                                                  : Transform::dequantise(blocks);
                 require(convert(view(src, from.on(device)), view(dst, to.on(device)), transform));
               });
}

Counts count_pages() {
  constexpr int64_t pages = 128;
  const Layout page(dtype::f16, "SHD", {16, 2, 128});
  const int64_t bytes = page.size_bytes();
  return count(pages * bytes, pages * bytes, [&](const void* src, void* dst, Device device) {
    std::vector<const void*> sources;
    std::vector<void*> destinations;
    for (int64_t i = 0; i < pages; ++i) {
      sources.push_back(static_cast<const char*>(src) + i * 37 % pages * bytes);
      destinations.push_back(static_cast<char*>(dst) + i * bytes);
    }
    require(make_plan(page.on(device), page.as("HSD").on(device))
                .run_many(sources.data(), destinations.data(), pages));
  });
}

void add_weights(Cases& cases) {
  add_move(cases, "tile_u4", {dtype::u4, "KN", {512, 2048}}, "NK");
  for (const DType type : {dtype::u4, dtype::u8}) {
    const std::string name = "dequantise_" + dtype::name(type);
    cases[name] = [=] { return count_blocks(type, dtype::f16, 'N', "KN"); };
    cases[name + "_down"] = [=] { return count_blocks(type, dtype::f16, 'K', "KN"); };
    cases[name + "_turned"] = [=] { return count_blocks(type, dtype::f16, 'K', "NK"); };
  }
  cases["quantise_u4"] = [] { return count_blocks(dtype::f16, dtype::u4, 'N', "KN"); };
  cases["pages"] = count_pages;
}

Cases all_cases() {
  Cases cases;
  for (const DType type : {dtype::f32, dtype::f16, dtype::u8}) add_transposes(cases, type);
  for (const DType type : {dtype::f32, dtype::f16}) add_normalising(cases, type);
  add_weights(cases);
  const Layout features(dtype::f32, "NCHW", {1, 64, 56, 56});
  add_move(cases, "head", {dtype::f32, "NCHW", {2, 2048, 7, 7}}, "NHWC");
  add_move(cases, "attention", {dtype::f16, "BSHD", {8, 64, 12, 64}}, "BHSD");
  add_move(cases, "blocks", features, "NCHW8c");
  const auto add_cast = [&](const char* name, const Layout& to) {
    cases[name] = [=] { return count_plan(features, to, Transform::cast()); };
  };
  add_cast("cast", features.as("NCHW", dtype::f16));
  add_cast("narrowing", features.as("NHWC", dtype::f16));
  add_cast("widening", features.as("NHWC", dtype::f64));
  cases["denormalise"] = [] {
    const Layout planes(dtype::f32, "NCHW", {1, 3, 68, 1920});
    return count_plan(planes, planes.as("NHWC", dtype::u8),
                      Transform::denormalise(means, deviations, Units::zero_to_one));
  };
  return cases;
}

using PtxBudget = OnStandIn;

TEST_F(PtxBudget, EveryCaseKeepsToIt) {
  Cases cases = all_cases();
  std::ifstream budgets(RESTRIDE_PTX_BUDGETS);
  std::cout << "case\tinstructions a KB\tsectors over the ideal\tbank conflicts\n" << std::fixed;
  for (std::string line; std::getline(budgets, line);) {
    if (line[0] == '#') continue;
    std::string name;
    Counts most{};
    ASSERT_TRUE(std::istringstream(line) >> name >> most.instructions_per_kb >>
                most.sectors_over_ideal >> most.bank_conflicts)
        << line;
    SCOPED_TRACE(name);
    const Counts counts = cases.at(name)();
    cases.erase(name);
    std::cout << name << '\t' << std::setprecision(0) << counts.instructions_per_kb << '\t'
              << std::setprecision(2) << counts.sectors_over_ideal << '\t' << counts.bank_conflicts
              << '\n';
    EXPECT_LE(counts.instructions_per_kb, most.instructions_per_kb);
    EXPECT_GT(counts.instructions_per_kb, most.instructions_per_kb / 2) << "lower the budget";
    EXPECT_LE(counts.sectors_over_ideal, most.sectors_over_ideal);
    EXPECT_LE(counts.bank_conflicts, most.bank_conflicts);
  }
  for (const auto& left : cases) ADD_FAILURE() << left.first << " has no budget";
}

// At 640 the ratio is exactly 3, and three of each pixel's four taps have no weight. At 608 all
// count.
TEST_F(PtxBudget, AnNv12LetterboxNeedsNoMoreThanAPlainKernel) {
  for (const int side : {640, 608}) {
    const double own = count_nv12_letterbox(side, false).instructions_per_kb;
    const double plain = count_nv12_letterbox(side, true).instructions_per_kb;
    std::cout << "nv12 to " << side << '\t' << std::lround(own) << "\treference\t"
              << std::lround(plain) << '\n';
    EXPECT_LE(own, plain) << side;
  }
}

}  // namespace
}  // namespace restride::test
