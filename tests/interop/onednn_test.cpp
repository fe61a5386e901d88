// Blocked layouts against the real oneDNN's reorder, byte for byte, padding included.
#include <oneapi/dnnl/dnnl.hpp>

#include "support/check.hpp"

namespace restride::test {
namespace {

using Tag = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

// oneDNN's own spelling is our format.
struct Named {
  const char* format;
  Tag tag;
};
#define NAMED(tag) \
  Named { #tag, Tag::tag }

// Whole numbers, since a reorder need not keep the bits of a NaN.
Bytes random_tensor(const Layout& layout, Random& random) {
  Bytes bytes =
      random_values(layout.size_bytes(), static_cast<std::uint64_t>(random.between(0, 999)));
  for (std::size_t i = 0; layout.dtype() == dtype::f32 && i < bytes.size(); i += 4) {
    const auto value = static_cast<float>(random.between(1, 1 << 20));
    std::memcpy(&bytes[i], &value, sizeof value);
  }
  return bytes;
}

// Goes from the first format through the others in a random order, comparing every step. The first
// is plain, and lists the axes in the order of oneDNN's dims.
void check_tour(const Options& options, std::vector<Named> formats,
                std::initializer_list<int64_t> limits) {
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const Named plain = formats.front();
  for (int seed = 0; seed < rounds(8); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    dnnl::memory::dims dims;
    for (const int64_t limit : limits) dims.push_back(random.between(1, limit));
    const Type type = seed % 2 == 0 ? Type::f32 : Type::s8;
    Layout from(seed % 2 == 0 ? dtype::f32 : dtype::i8, plain.format, dims);
    dnnl::memory::desc from_desc(dims, type, plain.tag);
    Bytes src = random_tensor(from, random);
    random.shuffle(formats);
    for (const Named& next : formats) {
      const Layout to = from.as(next.format);
      const dnnl::memory::desc to_desc(dims, type, next.tag);
      ASSERT_EQ(to.size_bytes(), static_cast<int64_t>(to_desc.get_size())) << next.format;
      Bytes expected(to_desc.get_size(), 0x55);
      Bytes actual(to_desc.get_size(), 0xAA);
      dnnl::memory reference_src(from_desc, engine, src.data());
      dnnl::memory reference_dst(to_desc, engine, expected.data());
      dnnl::reorder(reference_src, reference_dst).execute(stream, reference_src, reference_dst);
      stream.wait();
      ASSERT_TRUE(succeeds(convert(view(src.data(), from), view(actual.data(), to), options)));
      ASSERT_TRUE(actual == expected) << "seed " << seed << ", to " << next.format;
      src = actual;
      from = to;
      from_desc = to_desc;
    }
  }
}

RESTRIDE_ON_EVERY_TIER(OneDnn);

TEST_P(OneDnn, Activations) {
  check_tour(options(),
             {NAMED(nchw), NAMED(nhwc), NAMED(chwn), NAMED(nChw4c), NAMED(nChw8c), NAMED(nChw16c),
              NAMED(NChw16n16c)},
             {20, 70, 9, 9});
  check_tour(options(), {NAMED(ncdhw), NAMED(ndhwc), NAMED(nCdhw8c), NAMED(nCdhw16c)},
             {2, 40, 4, 5, 6});
  check_tour(options(), {NAMED(abcd), NAMED(aBcd8b), NAMED(aBcd32b), NAMED(ABcd8a8b)},
             {11, 70, 5, 7});
}

TEST_P(OneDnn, Weights) {
  check_tour(options(),
             {NAMED(oihw), NAMED(hwio), NAMED(ohwi), NAMED(OIhw16i16o), NAMED(OIhw8o8i),
              NAMED(OIhw4i16o4i), NAMED(OIhw8i16o2i), NAMED(Ohwi16o)},
             {70, 70, 3, 3});
  check_tour(options(),
             {NAMED(goihw), NAMED(hwigo), NAMED(Goihw8g), NAMED(Goihw16g), NAMED(gOIhw16i16o),
              NAMED(gOIhw4i16o4i)},
             {18, 20, 20, 3, 2});
}

TEST_P(OneDnn, TwoTagsHaveTheirOuterAxesTheOtherWayRound) {
  check_tour(options(), {NAMED(goihw), {"gOIhw2i8o16i2o", Tag::gIOhw2i8o16i2o}}, {2, 70, 70, 2, 2});
  check_tour(options(), {NAMED(goidhw), {"gOIdhw2i8o16i2o", Tag::gIOdhw2i8o16i2o}},
             {2, 70, 70, 2, 1, 2});
}

}  // namespace
}  // namespace restride::test
