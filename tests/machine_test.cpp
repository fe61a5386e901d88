// What the library finds out about the CPU: its instructions, its caches and its name.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <restride/cpu.hpp>
#include <restride/detail/cpu/features.hpp>
#include <restride/detail/tuning/machine.hpp>

namespace restride::test {
namespace {

using detail::best_x86_tier;
using detail::X86Features;

TEST(Machine, ATierNeedsItsInstructionsAndRegistersThatTheSystemSaves) {
  constexpr X86Features everything{~0U, ~0U, ~0U, ~0U};
  const auto without = [&](unsigned X86Features::*word, int bit) {
    X86Features cpu = everything;
    cpu.*word &= ~(1U << bit);
    return best_x86_tier(cpu);
  };
  EXPECT_EQ(best_x86_tier(everything), Tier::avx512);
  EXPECT_EQ(best_x86_tier({}), Tier::sse2);
  EXPECT_EQ(without(&X86Features::leaf_7_c, 1), Tier::avx2) << "VBMI, as on a Skylake Xeon";
  EXPECT_EQ(without(&X86Features::saved_registers, 7), Tier::avx2) << "the upper 16 registers";
  EXPECT_EQ(without(&X86Features::saved_registers, 2), Tier::sse4) << "the upper halves";
  EXPECT_EQ(without(&X86Features::leaf_7_b, 5), Tier::sse4) << "AVX2, as on an Ivy Bridge";
  EXPECT_EQ(without(&X86Features::leaf_1_c, 29), Tier::sse4) << "F16C";
  EXPECT_EQ(without(&X86Features::leaf_1_c, 19), Tier::sse2) << "SSE4.1";
}

TEST(Machine, TheCompilersOwnDetectionAgrees) {
#if RESTRIDE_TARGET_IS_X86 && (defined(__GLIBC__) || defined(__MINGW32__))
  const Tier best = detail::best_runnable_tier();
  EXPECT_EQ(best >= Tier::sse4, __builtin_cpu_supports("sse4.1") != 0);
  EXPECT_EQ(best >= Tier::avx2, __builtin_cpu_supports("avx2") != 0);
  EXPECT_EQ(best >= Tier::avx512, __builtin_cpu_supports("avx512vbmi") != 0);
#else
  GTEST_SKIP() << "this compiler has none for this target";
#endif
}

// Tests of a tier that is missing are only skipped, so this is what notices a build that lost one.
TEST(Machine, TheBestTierThatWasBuiltAndCanRunIsAvailable) {
#if defined(_MSC_VER) && defined(_DEBUG)
  GTEST_SKIP() << "a Debug build by MSVC leaves out the tiers past SSE2";
#endif
  const std::string built = " " RESTRIDE_TEST_BUILT_TIERS " ";
  for (const Tier tier : all_tiers) {
    const bool is_built = built.find(' ' + std::string(tier_name(tier)) + ' ') != std::string::npos;
    EXPECT_EQ(tier_available(tier), is_built && tier <= detail::best_runnable_tier())
        << tier_name(tier);
  }
}

TEST(Machine, TheSystemAndTheCpuAgreeOnTheNearCaches) {
  if (detail::cpuid_cache_bytes(1) == 0 || detail::system_cache_bytes(1) == 0)
    GTEST_SKIP() << "only one of them knows";
  if ((detail::cpuid(7).d >> 15 & 1) != 0) GTEST_SKIP() << "this CPU has two kinds of core";
  for (const int level : {1, 2})
    EXPECT_EQ(detail::system_cache_bytes(level), detail::cpuid_cache_bytes(level)) << level;
}

TEST(Machine, MissingCacheSizesBecomeTypicalOnes) {
  const auto sizes_by = [](int64_t (*reported)(int)) {
    const CacheSizes sizes = detail::cache_sizes_by(reported);
    return std::tuple(sizes.l1_bytes >> 10, sizes.l2_bytes >> 10, sizes.last_level_bytes >> 10);
  };
  EXPECT_EQ(sizes_by([](int) -> int64_t { return 0; }), std::tuple(32, 512, 8192));
  EXPECT_EQ(sizes_by([](int level) -> int64_t { return level == 2 ? 1 << 20 : 0; }),
            std::tuple(32, 1024, 1024));
}

TEST(Machine, AnX86CpuHasAName) {
  if (!RESTRIDE_TARGET_IS_X86) GTEST_SKIP() << "this is no x86";
  const std::string identity = detail::machine_identity(2).chars;
  EXPECT_EQ(identity.find("unknown"), std::string::npos) << identity;
  EXPECT_GE(detail::cpu_name_from_cpuid().length, 6);
}

#ifdef __linux__

// A folder in the form of /sys/devices/system/cpu.
class Sysfs : public testing::Test {
 protected:
  ~Sysfs() override { std::filesystem::remove_all(folder_); }

  void write(int core, const std::string& name, const std::string& value) const {
    const auto path = folder_ / ("cpu" + std::to_string(core)) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << value << '\n';
  }

  // The sizes of the instruction cache, of L1, L2 and L3. An empty one has no file.
  void add_core(int core, std::initializer_list<std::string> sizes) const {
    int index = 0;
    for (const std::string& size : sizes) {
      const std::string cache = "cache/index" + std::to_string(index) + "/";
      write(core, cache + "level", std::to_string(std::max(index, 1)));
      write(core, cache + "type", index == 0 ? "Instruction" : index == 1 ? "Data" : "Unified");
      if (!size.empty()) write(core, cache + "size", size);
      ++index;
    }
  }

  std::tuple<int64_t, int64_t, int64_t> kib_found() const {
    const auto kib_of = [&](int level) {
      const int core = detail::largest_core(folder_.c_str());
      return detail::sysfs_cache_bytes(folder_.c_str(), core, level) / 1024;
    };
    return {kib_of(1), kib_of(2), kib_of(3)};
  }

 private:
  std::filesystem::path folder_ =
      testing::TempDir() + "restride-sysfs-" + std::to_string(std::random_device()());
};

TEST_F(Sysfs, AServer) {
  for (const int core : {0, 1}) add_core(core, {"128K", "64K", "1024K", "32768K"});
  EXPECT_EQ(kib_found(), std::tuple(64, 1024, 32768));
}

TEST_F(Sysfs, APhoneGivesThoseOfItsLargestCore) {
  add_core(0, {"32K", "32K", "128K", "3072K"});
  add_core(1, {"64K", "64K", "512K", "3072K"});
  add_core(2, {"32K", "32K", "256K", "3072K"});
  for (const auto& [core, capacity] : {std::pair(0, "414"), {1, "1024"}, {2, "871"}})
    write(core, "cpu_capacity", capacity);
  EXPECT_EQ(kib_found(), std::tuple(64, 512, 3072));
}

TEST_F(Sysfs, NoFolderOrNoSizesGiveNothing) {
  EXPECT_EQ(kib_found(), std::tuple(0, 0, 0));
  add_core(0, {"", "", ""});
  EXPECT_EQ(kib_found(), std::tuple(0, 0, 0));
}

#endif

}  // namespace
}  // namespace restride::test
