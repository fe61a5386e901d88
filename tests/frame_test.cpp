// pack() of frames, against the same thing done one step at a time. peers/ holds the filters
// themselves to Pillow and OpenCV.
#include <deque>

#include "support/check.hpp"
#include "support/random_frames.hpp"

namespace restride::test {
namespace {

// Interleaved pixels with no gaps.
struct Pixels {
  Pixels(ImageSize pixels_size, PixelFormat pixel_format, DType pixel_type)
      : size(pixels_size),
        format(pixel_format),
        type(pixel_type),
        bytes(static_cast<std::size_t>(size.height * size.width * pixel_bytes())) {}

  int64_t pixel_bytes() const { return channel_count(format) * type.bytes; }
  Image image() { return {bytes.data(), size.height, size.width, format, 0, type}; }

  // Pixel (row, col) of the result is this one's at `source_of(row, col)`.
  template <class SourceOf>
  Pixels rearranged(ImageSize new_size, SourceOf source_of) const {
    Pixels result(new_size, format, type);
    for (int64_t i = 0; i < new_size.height * new_size.width; ++i) {
      const auto [row, col] = source_of(i / new_size.width, i % new_size.width);
      std::memcpy(result.bytes.data() + i * pixel_bytes(),
                  bytes.data() + (row * size.width + col) * pixel_bytes(),
                  static_cast<std::size_t>(pixel_bytes()));
    }
    return result;
  }

  ImageSize size;
  PixelFormat format;
  DType type;
  Bytes bytes;
};

using Position = std::pair<int64_t, int64_t>;

// By the plain loops, whatever tier is being tested.
Pixels packed_plainly(const Frame& frame, ImageSize size, PixelFormat format, DType type,
                      const Resize& resize = {}) {
  Pixels result(size, format, type);
  Packing packing{format};
  packing.resize = resize;
  packing.options.max_tier = Tier::portable;
  EXPECT_TRUE(succeeds(pack(frame, result.image().view(), packing)));
  return result;
}

Pixels upright(const RandomPack& call, const RandomPack::Row& row) {
  const FrameModel& model = call.models[row.model];
  const bool wants_luma =
      model.kind != FrameKind::image && call.packing.pixel_format == PixelFormat::grey;
  Pixels pixels =
      packed_plainly(model.here(), model.size, wants_luma ? PixelFormat::grey : model.pixel_format,
                     model.pixel_type)
          .rearranged(row.box,
                      [&](int64_t y, int64_t x) { return Position(row.top + y, row.left + x); });
  for (int turn = 0; turn < (row.turns + 4) % 4; ++turn) {
    pixels = pixels.rearranged({pixels.size.width, pixels.size.height}, [&](int64_t y, int64_t x) {
      return Position(pixels.size.height - 1 - x, y);
    });
  }
  return pixels.rearranged(pixels.size, [&](int64_t y, int64_t x) {
    return Position(y, row.is_mirrored ? pixels.size.width - 1 - x : x);
  });
}

// Wide pixels are added up in the order of their addresses, which shows in the last bit. So where
// they are blended, their turns are left to the library.
Pixels resized(const RandomPack& call, const RandomPack::Row& row, ImageSize size) {
  RandomPack::Row by_hand = row;
  RandomPack::Row by_library{0, 0, 0, {}, 0, false};
  if (call.models[row.model].pixel_type != dtype::u8 && call.filter != Filter::pillow_nearest &&
      call.filter != Filter::opencv_nearest) {
    std::swap(by_hand.turns, by_library.turns);
    std::swap(by_hand.is_mirrored, by_library.is_mirrored);
  }
  Pixels source = upright(call, by_hand);
  by_library.box = source.size;
  return packed_plainly(by_library.cut_from(Frame(source.image())), size, call.packing.pixel_format,
                        source.type, call.stretch(size));
}

int64_t continued(int64_t index, int64_t length, Border::Kind border) {
  if (border == Border::Kind::edge || length == 1) return std::clamp<int64_t>(index, 0, length - 1);
  while (index < 0 || index >= length) {
    if (border == Border::Kind::wrap) {
      index += index < 0 ? length : -length;
    } else {
      index = index < 0 ? -index : 2 * (length - 1) - index;
    }
  }
  return index;
}

void pack_step_by_step(const RandomPack& call, const std::vector<Mapping>& mappings, Bytes& batch) {
  const ImageSize tensor{call.layout.extent('H'), call.layout.extent('W')};
  for (std::size_t i = 0; i < call.rows.size(); ++i) {
    const Mapping& to = mappings[i];
    const Pixels scaled = resized(call, call.rows[i], to.scaled);
    const bool is_constant =
        call.border == Border::Kind::pixel || call.border == Border::Kind::value;
    const int64_t top = is_constant ? std::max<int64_t>(to.top, 0) : 0;
    const int64_t left = is_constant ? std::max<int64_t>(to.left, 0) : 0;
    const ImageSize shown =
        is_constant ? ImageSize{std::min(to.top + to.scaled.height, tensor.height) - top,
                                std::min(to.left + to.scaled.width, tensor.width) - left}
                    : tensor;
    Pixels picture = scaled.rearranged(shown, [&](int64_t y, int64_t x) {
      return Position(continued(top + y - to.top, to.scaled.height, call.border),
                      continued(left + x - to.left, to.scaled.width, call.border));
    });
    Packing plain = call.packing;
    plain.resize = {};
    plain.placement = Placement::at(top, left);
    if (!is_constant) plain.border = {};
    const auto row = static_cast<int64_t>(i);
    ASSERT_TRUE(succeeds(
        pack(picture.image(), view(batch.data(), call.layout).crop('N', row, row + 1), plain)));
  }
}

// The parts run one after another, last first.
const auto three_parts = executor(3, [](int parts, Task task) {
  while (parts > 0) task(--parts);
});

RESTRIDE_ON_EVERY_TIER(Frames);

// Every buffer lies against a guard page, at one end or the other.
TEST_P(Frames, EveryKindCutAndBorderInEveryLayout) {
  for (int seed = 0; seed < rounds(300); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    RandomPack call(random, seed % 20 == 0 ? 300 : 70);
    call.packing.options.max_tier = GetParam();
    std::deque<GuardedBuffer> memory;
    std::vector<Frame> wholes;
    for (const FrameModel& model : call.models) {
      Addresses addresses;
      for (const Bytes& buffer : model.buffers) {
        const GuardedBuffer& guarded = memory.emplace_back(
            buffer.size(), random.one_in(4) ? 0 : GuardedBuffer::at_end, random);
        std::copy(buffer.begin(), buffer.end(), guarded.data());
        guarded.forbid_writes();
        addresses.push_back(guarded.data());
      }
      wholes.push_back(model.at(addresses));
    }
    std::vector<Frame> frames;
    for (const RandomPack::Row& row : call.rows) frames.push_back(row.cut_from(wholes[row.model]));

    const int64_t bytes = call.layout.size_bytes();
    const GuardedBuffer batch(bytes, GuardedBuffer::at_end, random);
    const Bytes before(batch.data(), batch.data() + bytes);
    std::vector<Mapping> mappings(frames.size());
    ASSERT_TRUE(succeeds(
        pack(frames, view(batch.data(), call.layout), call.packing, three_parts, mappings.data())))
        << "seed " << seed;
    Bytes expected = before;
    pack_step_by_step(call, mappings, expected);
    ASSERT_TRUE(std::equal(expected.begin(), expected.end(), batch.data())) << "seed " << seed;

    // The second run finds the first one's weights.
    PackPlan plan(frames[0], call.layout, call.packing, random.pick({1, 2, 3}));
    const GuardedBuffer workspace(plan.workspace_bytes(), GuardedBuffer::at_end, random);
    ASSERT_TRUE(succeeds(plan.lend(workspace.data(), plan.workspace_bytes()))) << "seed " << seed;
    for (int run = 0; run < 2; ++run) {
      std::copy(before.begin(), before.end(), batch.data());
      ASSERT_TRUE(succeeds(
          plan.run(frames.data(), static_cast<int64_t>(frames.size()), batch.data(), three_parts)));
      ASSERT_TRUE(std::equal(expected.begin(), expected.end(), batch.data())) << "seed " << seed;
    }
  }
}

// Without a workspace, such a picture's tiles are cut, and at last it goes pixel by pixel.
TEST_P(Frames, APictureThatShrinksVeryMuchNeedsNoWorkspace) {
  Random random(1);
  for (const ImageSize size : {ImageSize{700, 40}, ImageSize{30, 2500}, ImageSize{3000, 9}}) {
    for (const ImageSize scaled : {ImageSize{9, 33}, ImageSize{2, 3}}) {
      const FrameModel model(random, FrameKind::nv12, size);
      Packing packing;
      packing.options = options();
      packing.resize = Resize::stretch(Filter::pillow_bicubic).with(PassOrder::pillow_13);
      Pixels once(scaled, PixelFormat::rgb, dtype::u8);
      Pixels planned = once;
      ASSERT_TRUE(succeeds(pack(model.here(), once.image().view(), packing)));
      PackPlan plan(model.here(), once.image().view().layout(), packing);
      Bytes workspace(static_cast<std::size_t>(plan.workspace_bytes()));
      ASSERT_TRUE(succeeds(plan.lend(workspace.data(), plan.workspace_bytes())));
      ASSERT_TRUE(succeeds(plan.run(model.here(), planned.bytes.data())));
      EXPECT_EQ(once.bytes, planned.bytes);
      EXPECT_NE(workspace, Bytes(workspace.size()));
    }
  }
}

// The standards' formula, with luma below black counted as black.
std::array<double, 3> rgb_by_formula(std::array<double, 3> yuv, int bits, YuvMatrix matrix,
                                     YuvRange range) {
  const double reds[] = {0.299, 0.2126, 0.2627};
  const double blues[] = {0.114, 0.0722, 0.0593};
  const double kr = reds[static_cast<int>(matrix)];
  const double kb = blues[static_cast<int>(matrix)];
  const double finer = 1 << (bits - 8);
  const bool is_limited = range == YuvRange::limited;
  const double y =
      is_limited ? std::max(yuv[0] / finer - 16, 0.0) / 219 : yuv[0] / (256 * finer - 1);
  const double span = is_limited ? 224 * finer : 256 * finer - 1;
  const double red = y + 2 * (1 - kr) * (yuv[2] - 128 * finer) / span;
  const double blue = y + 2 * (1 - kb) * (yuv[1] - 128 * finer) / span;
  return {red, (y - kr * red - kb * blue) / (1 - kr - kb), blue};
}

TEST_P(Frames, YuvFollowsTheStandards) {
  for (int seed = 0; seed < rounds(150); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const FrameModel model(random, random_yuv_kind(random),
                           {random.between(1, 7), random.between(1, 90)});
    const auto matrix = static_cast<YuvMatrix>(seed % 3);
    const auto range = static_cast<YuvRange>(seed % 2);
    const int64_t width = model.size.width;
    std::vector<double> rgb(static_cast<std::size_t>(model.size.height * width * 3));
    Packing packing;
    packing.options = options();
    ASSERT_TRUE(succeeds(pack(model.here().colours(matrix, range),
                              view(rgb.data(), "HWC", {model.size.height, width, 3}), packing)));
    const double white = dtype::full_scale(model.pixel_type);
    for (std::size_t i = 0; i < rgb.size(); ++i) {
      const auto sample = [&, pixel = static_cast<int64_t>(i / 3)](int plane) -> double {
        return model.sample(plane, pixel / width, pixel % width);
      };
      const double exact = rgb_by_formula({sample(0), sample(1), sample(2)}, white == 255 ? 8 : 10,
                                          matrix, range)[i % 3];
      ASSERT_NEAR(rgb[i], std::clamp(exact, 0.0, 1.0) * white, 0.8) << "seed " << seed << ", " << i;
    }
  }
}

TEST(FrameMapping, LeadsBackToThePixelThatShowsThere) {
  for (int seed = 0; seed < rounds(100); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    // Each pixel holds its own column and row.
    Pixels frame({90, 120}, PixelFormat::rgb, dtype::u8);
    for (std::size_t i = 0; i < std::size_t{90} * 120; ++i) {
      frame.bytes[3 * i] = static_cast<std::uint8_t>(i % 120);
      frame.bytes[3 * i + 1] = static_cast<std::uint8_t>(i / 120);
    }
    const RandomPack::Row row{0,
                              random.between(0, 40),
                              random.between(0, 60),
                              {random.between(20, 50), random.between(20, 60)},
                              seed % 4,
                              seed % 3 == 0};
    Packing packing;
    packing.resize = seed % 5 < 3 ? Resize::letterbox(Filter::pillow_nearest)
                                  : Resize::cover(Filter::pillow_nearest);
    Pixels tensor({48, 64}, PixelFormat::rgb, dtype::u8);
    Mapping mapping{};
    ASSERT_TRUE(succeeds(
        pack(row.cut_from(Frame(frame.image())), tensor.image().view(), packing, &mapping)));
    for (const std::size_t offset : {0U, 6U}) {
      const std::size_t x = 30 + offset;
      const std::size_t y = 26 - offset;
      const ImagePoint back =
          mapping.to_frame({static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5});
      EXPECT_NEAR(back.x, tensor.bytes[3 * (64 * y + x)] + 0.5, 0.5001) << "seed " << seed;
      EXPECT_NEAR(back.y, tensor.bytes[3 * (64 * y + x) + 1] + 0.5, 0.5001) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace restride::test
