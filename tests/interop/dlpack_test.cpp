#include <restride/interop/dlpack.h>

#include <restride/interop/dlpack.hpp>

#include "support/c_api.hpp"

namespace restride::test {
namespace {

class Dlpack : public CApiTest<testing::Test> {
 protected:
  DLTensor tensor() { return {memory_, {kDLCPU, 0}, 3, {kDLFloat, 32, 1}, shape_, nullptr, 0}; }

  std::vector<float> in_order_from_c(const DLTensor& given) {
    std::vector<float> values(6);
    void* data = nullptr;
    restride_layout from{};
    const restride_layout to = c_layout(RESTRIDE_F32, "HW", {2, 3});
    EXPECT_TRUE(is_ok(restride_from_dlpack(&given, "NHW", &data, &from, &error)));
    EXPECT_TRUE(is_ok(restride_convert(data, &from, values.data(), &to, nullptr, &error)));
    return values;
  }

  static std::vector<float> in_order(const ConstView& source) {
    std::vector<float> values(6);
    EXPECT_TRUE(succeeds(convert(source, view(values.data(), "HW", {2, 3}))));
    return values;
  }

 private:
  float memory_[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  int64_t shape_[3] = {1, 2, 3};
};

TEST_F(Dlpack, NullStridesByteOffsetsAndOddStridesOfOne) {
  DLTensor given = tensor();
  const auto expect = [&](const std::vector<float>& values) {
    EXPECT_EQ(in_order(view(given, "NHW")), values);
    EXPECT_EQ(in_order_from_c(given), values);
  };
  expect({0, 1, 2, 3, 4, 5});
  given.byte_offset = 8;
  expect({2, 3, 4, 5, 6, 7});
  int64_t strides[] = {INT64_MAX, -1, 2};
  given.strides = strides;
  expect({2, 4, 6, 1, 3, 5});
}

TEST_F(Dlpack, FourBitElementsArePackedUnlessFlagged) {
  std::uint8_t bytes[] = {0x21, 0x43, 0x65, 0x87, 0xA9, 0xCB};
  DLTensor given = tensor();
  given.data = bytes;
  given.dtype = {kDLUInt, 4, 1};
  const auto numbers_of = [](const ConstView& source) {
    Bytes numbers(6);
    EXPECT_TRUE(succeeds(convert(source, view(numbers.data(), "HW", {2, 3}), Transform::cast())));
    return numbers;
  };
  EXPECT_EQ(numbers_of(view(given, "NHW")), (Bytes{1, 2, 3, 4, 5, 6}));

  DLManagedTensor* exported = nullptr;
  EXPECT_TRUE(fails_with(to_dlpack(view(given, "NHW").crop('H', 1, 2), exported),
                         StatusCode::unsupported, "middle of a byte"));
  ASSERT_TRUE(succeeds(to_dlpack(view(given, "NHW"), exported)));
  EXPECT_EQ(numbers_of(view(*exported, "NHW")), (Bytes{1, 2, 3, 4, 5, 6}));
  exported->deleter(exported);

#ifdef DLPACK_MAJOR_VERSION
  const DLManagedTensorVersioned padded{{DLPACK_MAJOR_VERSION, 0}, nullptr, nullptr, 4, given};
  EXPECT_EQ(numbers_of(view(padded, "NHW")), (Bytes{1, 3, 5, 7, 9, 11}));
  void* data = nullptr;
  restride_layout from{};
  ASSERT_TRUE(is_ok(restride_from_dlpack_versioned(&padded, "NHW", false, &data, &from, &error)));
  EXPECT_EQ(from.dtype, RESTRIDE_U4);
  EXPECT_EQ(from.byte_strides[2], 2);
#endif
}

TEST_F(Dlpack, CAcceptsAndRefusesWhatCppDoes) {
  const auto expect_alike = [&](const DLTensor& given) {
    void* data = nullptr;
    restride_layout layout{};
    const Layout expected = view(given, "NHW").layout();
    EXPECT_EQ(restride_from_dlpack(&given, "NHW", &data, &layout, &error),
              static_cast<restride_code>(expected.status().code()))
        << error.message;
    if (!expected.ok()) return;
    EXPECT_TRUE(expected.dtype() == (layout.dtype < 0 ? dtype::opaque(-layout.dtype)
                                                      : detail::find_dtype([&](auto row) {
                                                          return row.c_code == layout.dtype;
                                                        })->dtype))
        << +given.dtype.code << " " << +given.dtype.bits;
  };
  DLTensor given = tensor();
  for (given.dtype.code = 0; given.dtype.code < 9; ++given.dtype.code) {
    for (const int bits : {0, 4, 8, 16, 24, 32, 64, 128}) {
      given.dtype.bits = static_cast<std::uint8_t>(bits);
      for (given.dtype.lanes = 1; given.dtype.lanes < 3; ++given.dtype.lanes) expect_alike(given);
    }
  }
  int64_t huge[] = {1, INT64_MAX, INT64_MAX};
  given = tensor(), given.device.device_type = kDLCUDA, expect_alike(given);
  given = tensor(), given.shape = nullptr, expect_alike(given);
  given = tensor(), given.shape = huge, expect_alike(given);
  given = tensor(), given.strides = huge, expect_alike(given);
  int64_t empty[] = {0, 2, 3};
  given = tensor(), given.shape = empty, given.strides = huge, expect_alike(given);
  for (const int rank : {-1, 2, 13}) given = tensor(), given.ndim = rank, expect_alike(given);
}

TEST_F(Dlpack, Dtypes) {
  const auto dtype_for = [&](DLDataType type) {
    DLTensor given = tensor();
    given.dtype = type;
    return view(given, "NHW").layout().dtype();
  };
  EXPECT_TRUE(dtype_for({kDLBfloat, 16, 1}) == dtype::bf16);
  EXPECT_TRUE(dtype_for({kDLUInt, 8, 1}) == dtype::u8);
  EXPECT_TRUE(dtype_for({kDLComplex, 64, 1}) == dtype::c64);
  EXPECT_TRUE(dtype_for({kDLFloat, 32, 2}) == dtype::opaque(8));
}

TEST_F(Dlpack, WhatCannotBeViewedIsNamed) {
  DLTensor given = tensor();
  given.device.device_type = kDLCUDA;
  EXPECT_TRUE(fails_with(view(given, "NHW").status(), StatusCode::unsupported, "device type 2"));
  given = tensor();
  given.dtype = {kDLInt, 2, 1};
  EXPECT_TRUE(fails_with(view(given, "NHW").status(), StatusCode::unsupported, "2 bits"));
  given = tensor();
  given.shape = nullptr;
  EXPECT_TRUE(fails_with(view(given, "NHW").status(), StatusCode::invalid_argument, "no shape"));
  EXPECT_TRUE(fails_with(view(tensor(), "NCHW").status(), StatusCode::mismatch, "4 axes"));
}

TEST_F(Dlpack, AnExportSharesMemoryAndReleasesOnce) {
  int releases = 0;
  const Release count{[](void* counter) { ++*static_cast<int*>(counter); }, &releases};
  DLManagedTensor* exported = nullptr;
  const View blocked = view(tensor().data, dtype::f32, "CW2c", {4, 2});
  EXPECT_TRUE(fails_with(to_dlpack(blocked, exported, count), StatusCode::unsupported,
                         "axis C has no single stride"));
  EXPECT_EQ(exported, nullptr);

  ASSERT_TRUE(succeeds(to_dlpack(view(tensor(), "NHW").flip('W'), exported, count)));
  EXPECT_EQ(exported->dl_tensor.data, static_cast<float*>(tensor().data) + 2);
  EXPECT_EQ(exported->dl_tensor.strides[2], -1);
  EXPECT_EQ(in_order(view(*exported, "NHW")), (std::vector<float>{2, 1, 0, 5, 4, 3}));
  EXPECT_EQ(releases, 0);
  exported->deleter(exported);
  EXPECT_EQ(releases, 1);
}

TEST_F(Dlpack, VersionedTensorsKeepTheirReadOnlyFlag) {
#ifdef DLPACK_MAJOR_VERSION
  DLManagedTensorVersioned* exported = nullptr;
  ASSERT_TRUE(succeeds(to_dlpack(ConstView(view(tensor(), "NHW")), exported)));
  EXPECT_EQ(in_order(const_view(*exported, "NHW")), (std::vector<float>{0, 1, 2, 3, 4, 5}));
  EXPECT_TRUE(
      fails_with(view(*exported, "NHW").status(), StatusCode::invalid_argument, "read-only"));
  exported->flags = 0;
  EXPECT_TRUE(view(*exported, "NHW").ok());
  exported->version.major = 2;
  EXPECT_TRUE(
      fails_with(view(*exported, "NHW").status(), StatusCode::unsupported, "major version 2"));
  exported->deleter(exported);
#else
  GTEST_SKIP() << "this DLPack is older than 1.0";
#endif
}

TEST_F(Dlpack, EachEightBitFloatKeepsItsCodeBothWays) {
  const char* names[] = {"f8e3m4",     "f8e4m3", "f8e4m3b11fnuz", "f8e4m3fn",
                         "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz",    "f8e8m0fnu"};
  for (std::uint8_t code = 7; code <= 14; ++code) {
    DLTensor given = tensor();
    given.dtype = {code, 8, 1};
    const View viewed = view(given, "NHW");
    EXPECT_EQ(dtype::name(viewed.layout().dtype()), names[code - 7]);
    DLManagedTensor* exported = nullptr;
    ASSERT_TRUE(succeeds(to_dlpack(viewed, exported)));
    EXPECT_EQ(exported->dl_tensor.dtype.code, code);
    exported->deleter(exported);
  }
  EXPECT_EQ(restride_dlpack_dtype(10, 8, 1), RESTRIDE_F8E4M3FN);
  EXPECT_EQ(restride_dlpack_dtype(12, 8, 1), RESTRIDE_F8E5M2);
}

TEST_F(Dlpack, WithoutTheGpuLibraryManagedMemoryIsTheCpus) {
  DLTensor managed = tensor();
  managed.device.device_type = static_cast<DLDeviceType>(13);
  const std::vector<float> expected{0, 1, 2, 3, 4, 5};
  EXPECT_EQ(in_order(view(managed, "NHW")), expected);
  EXPECT_EQ(in_order_from_c(managed), expected);
}

TEST_F(Dlpack, CTakesVersionedTensors) {
#ifdef DLPACK_MAJOR_VERSION
  DLManagedTensorVersioned given{
      {DLPACK_MAJOR_VERSION, 0}, nullptr, nullptr, DLPACK_FLAG_BITMASK_READ_ONLY, tensor()};
  void* data = nullptr;
  restride_layout layout{};
  const auto read = [&](bool is_destination) {
    return restride_from_dlpack_versioned(&given, "NHW", is_destination, &data, &layout, &error);
  };
  EXPECT_TRUE(is_ok(read(false)));
  EXPECT_EQ(layout.extents[2], 3);
  EXPECT_TRUE(fails(read(true), RESTRIDE_INVALID_ARGUMENT, "read-only"));
  given.version.major = 2;
  EXPECT_TRUE(fails(read(false), RESTRIDE_UNSUPPORTED, "major version is 2"));
#else
  GTEST_SKIP() << "this DLPack is older than 1.0";
#endif
}

}  // namespace
}  // namespace restride::test
