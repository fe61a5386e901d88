// pack() and unpack(), against a loop over pixels.

#include "support/check.hpp"

namespace restride::test {
namespace {

constexpr std::pair<PixelFormat, std::string_view> pixel_formats[] = {
    {PixelFormat::rgb, "RGB"},   {PixelFormat::bgr, "BGR"},   {PixelFormat::rgba, "RGBA"},
    {PixelFormat::bgra, "BGRA"}, {PixelFormat::argb, "ARGB"}, {PixelFormat::grey, "Y"}};

struct Picture {
  std::string_view letters;
  Bytes memory;
  ConstImage image;

  Picture(Random& random, std::size_t format, int64_t height, int64_t width)
      : letters(pixel_formats[format].second), image() {
    const int64_t pitch = width * static_cast<int64_t>(letters.size()) + random.pick({0, 0, 5});
    memory = random_values(height * pitch, static_cast<std::uint64_t>(random.between(0, 999)));
    const bool bottom_up = random.one_in(4);
    image = restride::image(memory.data() + (bottom_up ? (height - 1) * pitch : 0), height, width,
                            pixel_formats[format].first, bottom_up ? -pitch : pitch);
  }

  // An alpha that the picture lacks is opaque.
  int at(int64_t row, int64_t col, char letter) const {
    const std::size_t channel = letters == "Y" && letter != 'A' ? 0 : letters.find(letter);
    const auto* pixels = static_cast<const std::uint8_t*>(image.data) + row * image.pitch_bytes;
    return channel == std::string_view::npos
               ? 255
               : pixels[static_cast<std::size_t>(col) * letters.size() + channel];
  }
};

const auto three_threads = executor(3, &run_on_threads);

RESTRIDE_ON_EVERY_TIER(Images);

TEST_P(Images, BatchesOfMixedSizesAndFormatsWithBorders) {
  for (int seed = 0; seed < rounds(120); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const auto& [channels, letters] = pixel_formats[random.index(5)];
    const int64_t height = seed % 30 == 0 ? 150 : random.between(1, 20);
    const int64_t width = seed % 30 == 0 ? 170 : random.between(1, 90);
    const int64_t top = random.between(0, height - 1);
    const bool centred = random.one_in(2);
    std::vector<Picture> pictures;
    std::vector<ConstImage> images;
    for (int64_t n = random.between(1, 4); n > 0; --n) {
      pictures.emplace_back(random, random.index(6), random.between(1, height - top),
                            random.between(1, width));
      images.push_back(pictures.back().image);
    }
    std::vector<float> scales{2, 3, 4, 5};
    std::vector<int> fill{10, 20, 30, 40};
    scales.resize(letters.size());
    fill.resize(letters.size());

    const Layout layout = Layout(dtype::f32, "NCHW", {images.size(), letters.size(), height, width})
                              .as(random.pick({"NCHW", "NHWC", "NCHW8c"}));
    std::vector<float> batch(static_cast<std::size_t>(layout.size_bytes() / 4), -1);
    const Packing packing{channels, Transform::affine(1, scales),
                          centred ? Placement::centre() : Placement::at(top, 0), fill, options()};
    ASSERT_TRUE(succeeds(pack(images.data(), layout.extent('N'), view(batch.data(), layout),
                              packing, three_threads)));

    std::vector<float> expected(batch.size(), 0);
    int64_t index = 0;
    for (const Picture& picture : pictures) {
      for (std::size_t c = 0; c < letters.size(); ++c) {
        for (int64_t i = 0; i < height * width; ++i, ++index) {
          const int64_t row = i / width - (centred ? (height - picture.image.height) / 2 : top);
          const int64_t col = i % width - (centred ? (width - picture.image.width) / 2 : 0);
          const bool inside =
              row >= 0 && row < picture.image.height && col >= 0 && col < picture.image.width;
          const int pixel = inside ? picture.at(row, col, letters[c]) : fill[c];
          const int64_t n = index / (static_cast<int64_t>(letters.size()) * height * width);
          const int64_t offset = layout.axis_name(1) == 'C'
                                     ? layout.offset_bytes({n, c, i / width, i % width})
                                     : layout.offset_bytes({n, i / width, i % width, c});
          expected.begin()[offset / 4] = static_cast<float>(pixel - 1) * scales[c];
        }
      }
    }
    ASSERT_TRUE(batch == expected) << "seed " << seed;
  }
}

TEST_P(Images, ATileOfATensorGoesBackToPixels) {
  const auto original = random_values<std::uint16_t>(40 * 50 * 3);
  std::vector<float> memory(original.size());
  const View tensor = view(memory.data(), "NCHW", {1, 3, 40, 50});
  Packing packing{PixelFormat::rgb, Transform::normalise(0.5, {0.2, 0.3, 0.4}, Units::zero_to_one)};
  packing.options = options();
  ASSERT_TRUE(succeeds(pack(image(original.data(), 40, 50, PixelFormat::bgr), tensor, packing)));

  std::vector<std::uint16_t> tile(std::size_t{10} * 36 * 4);
  ASSERT_TRUE(succeeds(unpack(tensor.crop('H', 5, 15).crop('W', 7, 43), PixelFormat::rgb,
                              image(tile.data(), 10, 36, PixelFormat::bgra),
                              Transform::denormalise(0.5, {0.2, 0.3, 0.4}, Units::zero_to_one),
                              options())));
  for (std::size_t i = 0; i < tile.size(); ++i) {
    ASSERT_EQ(tile[i],
              i % 4 == 3 ? 65535 : original[((i / 4 / 36 + 5) * 50 + i / 4 % 36 + 7) * 3 + i % 4])
        << i;
  }
}

TEST(Image, UnpackTakesConstantsInTheTensorsOrder) {
  const float rgb[] = {1, 1, 1};
  Bytes bgra(4);
  const ConstView tensor = view(rgb, "CHW", {3, 1, 1});
  const Image pixel = image(bgra.data(), 1, 1, PixelFormat::bgra);
  ASSERT_TRUE(
      succeeds(unpack(tensor, PixelFormat::rgb, pixel, Transform::affine(0, {10, 20, 30}))));
  EXPECT_EQ(bgra, (Bytes{30, 20, 10, 255}));
  EXPECT_TRUE(
      fails_with(unpack(tensor, PixelFormat::rgb, pixel, Transform::cast().channels({0, 0, 0, 0})),
                 StatusCode::invalid_argument, "no channel map"));
}

TEST(Image, OneBadImageIsNamedAndNothingIsWritten) {
  const Bytes pixels(300, 9);
  std::vector<float> memory(std::size_t{2} * 3 * 4 * 5, -1);
  const View batch = view(memory.data(), "NCHW", {2, 3, 4, 5});
  const auto attempt = [&](const ConstImage& second, Placement placement = Placement::same_size()) {
    const ConstImage images[] = {image(pixels.data(), 4, 5, PixelFormat::rgb), second};
    return pack(images, 2, batch, {PixelFormat::rgb, Transform::cast(), placement});
  };
  EXPECT_TRUE(fails_with(attempt(image(pixels.data(), 4, 4, PixelFormat::rgb)),
                         StatusCode::mismatch, "image 1: axis W: source has 4, destination has 5"));
  EXPECT_TRUE(fails_with(attempt(image(pixels.data(), 5, 5, PixelFormat::rgb), Placement::centre()),
                         StatusCode::mismatch, "5 x 5 at (0, 0) does not fit in 4 x 5"));
  EXPECT_TRUE(fails_with(attempt(image(pixels.data(), 4, 5, PixelFormat::rgb, 5)),
                         StatusCode::invalid_argument, "the pitch is 5 bytes, but a row holds 15"));
  EXPECT_TRUE(fails_with(attempt({nullptr, 4, 5, PixelFormat::rgb}), StatusCode::invalid_argument,
                         "image 1: the source pointer is null"));
  EXPECT_TRUE(
      fails_with(attempt({memory.data(), 4, 5, PixelFormat::rgb}), StatusCode::overlap, "image 1"));
  EXPECT_TRUE(fails_with(pack(image(pixels.data(), 4, 5, PixelFormat::rgb), batch),
                         StatusCode::mismatch, "there are 1 images, destination has 2"));
  EXPECT_EQ(memory, std::vector<float>(memory.size(), -1));
}

}  // namespace
}  // namespace restride::test
