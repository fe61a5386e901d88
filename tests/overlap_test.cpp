// Overlap is refused exactly when bytes are shared.
#include <algorithm>
#include <set>

#include "support/check.hpp"

namespace restride::test {
namespace {

TEST(Overlap, InPlaceIsRefusedAndTheBufferIsUnchanged) {
  std::vector<float> buffer{0, 1, 2, 3, 4, 5};
  EXPECT_TRUE(fails_with(permute(buffer.data(), buffer.data(), 4, {3, 2}, {1, 0}),
                         StatusCode::overlap, "source and destination overlap"));
  EXPECT_EQ(buffer, (std::vector<float>{0, 1, 2, 3, 4, 5}));
}

TEST(Overlap, DisjointCropsOfOneBufferWork) {
  const Layout image(dtype::u8, "HWC", {1080, 1920, 3});
  Bytes pixels = random_values(image.size_bytes());
  const View whole = view(pixels.data(), image);
  ASSERT_TRUE(succeeds(convert(whole.crop('W', 0, 960).flip('W'), whole.crop('W', 960, 1920))));
  EXPECT_EQ(pixels.begin()[image.offset_bytes({700, 1919, 1})],
            pixels.begin()[image.offset_bytes({700, 0, 1})]);
  EXPECT_TRUE(succeeds(convert(whole.step('W', 2), whole.crop('W', 1, 1920).step('W', 2))));
  EXPECT_TRUE(succeeds(convert(whole.crop('C', 0, 1), whole.crop('C', 2, 3))));
  EXPECT_EQ(convert(whole.crop('W', 0, 961), whole.crop('W', 959, 1920)).code(),
            StatusCode::overlap);
}

TEST(Overlap, PaddingThatIsWrittenCounts) {
  std::vector<float> buffer(16);
  const View dst = view(buffer.data(), "WC4c", {4, 3});
  const ConstView in_its_padding =
      view(buffer.data() + 3, "W", {4}).with_strides({4}).broadcast('C', 3);
  EXPECT_EQ(convert(in_its_padding, dst).code(), StatusCode::overlap);
  Options options;
  options.padding = Padding::keep();
  EXPECT_TRUE(succeeds(convert(in_its_padding, dst, options)));
}

TEST(Overlap, ABroadcastDestinationNamesItsAxis) {
  const Layout row(dtype::f32, "W", {4});
  EXPECT_TRUE(fails_with(make_plan(row.broadcast('H', 2), row.broadcast('H', 2)).status(),
                         StatusCode::overlap, "axis H has a stride of 0"));
}

TEST(Overlap, RandomStridesAgreeWithCountingBytes) {
  int verdicts[3] = {};
  for (int seed = 0; seed < rounds(20000); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const Layout shape(dtype::opaque(random.between(1, 3)), "ABC",
                       {random.between(1, 3), random.between(1, 3), random.between(1, 4)});
    const auto random_layout = [&] {
      return shape.with_byte_strides(
          {random.between(-40, 40), random.between(-20, 20), random.between(-12, 12)});
    };
    const auto bytes_of = [&](const Layout& layout, int64_t origin) {
      std::set<int64_t> bytes;
      for (int64_t i = 0; i < shape.element_count(); ++i) {
        const int64_t offset =
            layout.offset_bytes({i % shape.extent('A'), i / shape.extent('A') % shape.extent('B'),
                                 i / shape.extent('A') / shape.extent('B')});
        for (int64_t byte = 0; byte < shape.dtype().bytes; ++byte)
          bytes.insert(origin + offset + byte);
      }
      return bytes;
    };
    const Layout from = random_layout();
    const Layout to = random_layout();
    const int64_t distance = random.between(-30, 30);
    const std::set<int64_t> read = bytes_of(from, 0);
    const std::set<int64_t> written = bytes_of(to, distance);
    const bool with_itself = static_cast<int64_t>(written.size()) < shape.size_bytes();
    const bool with_source = std::any_of(read.begin(), read.end(),
                                         [&](int64_t byte) { return written.count(byte) != 0; });

    Bytes buffer(512);
    const Status status = make_plan(from, to).run(&buffer[256], &buffer[256] + distance);
    const char* words =
        with_itself ? "elements overlap each other" : "source and destination overlap";
    ASSERT_TRUE(with_itself || with_source ? fails_with(status, StatusCode::overlap, words)
                                           : succeeds(status))
        << seed;
    ++verdicts[with_itself ? 0 : with_source ? 1 : 2];
  }
  for (const int count : verdicts) EXPECT_GT(count, rounds(2000));
}

}  // namespace
}  // namespace restride::test
