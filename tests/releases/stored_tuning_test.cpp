// A tuning file that a release wrote must open whole, and steer the plans that it was made for.
#ifdef __linux__
#include <unistd.h>
#endif

#include <fstream>
#include <iomanip>
#include <restride/cpu.hpp>
#include <restride/tuning.hpp>
#include <sstream>

#include "support/check.hpp"

namespace restride::test {
namespace {

// Both files have each of these for each of the x86 tiers.
const Layout stored_sources[] = {{dtype::f32, "NCHW", {1, 64, 56, 56}},
                                 {dtype::u8, "NCHW", {1, 3, 480, 640}},
                                 {dtype::f16, "NCHW8c", {2, 20, 14, 14}}};
// What they have for AVX2 must also serve AVX-512, which has taken over on some of its CPUs.
constexpr Tier stored_tiers[] = {Tier::portable, Tier::sse2, Tier::sse4, Tier::avx2, Tier::avx512};

// The caches as 0.1.0 named them. Later releases may know better, and must still recognise these.
std::string caches_in_version_one() {
  int64_t bytes[] = {32 << 10, 512 << 10, 8 << 20};
#if defined(__linux__) && defined(_SC_LEVEL1_DCACHE_SIZE)
  const int names[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};
  for (int i = 0; i < 3; ++i) {
    if (sysconf(names[i]) >= 16 << 10) bytes[i] = sysconf(names[i]);
  }
#endif
  return ", caches " + std::to_string(bytes[0]) + " " + std::to_string(bytes[1]) + " " +
         std::to_string(std::max(bytes[1], bytes[2]));
}

std::string with_checksum(const std::string& lines) {
  std::uint64_t fnv = 0xCBF29CE484222325;
  for (const char c : lines) fnv = (fnv ^ static_cast<std::uint8_t>(c)) * 0x100000001B3;
  std::ostringstream text;
  text << lines << "checksum " << std::hex << std::setfill('0') << std::setw(16) << fnv << '\n';
  return text.str();
}

// All that comes before the checksum.
std::string lines_of(const char* path) {
  std::ostringstream file;
  file << std::ifstream(path).rdbuf();
  std::string lines = file.str().substr(0, file.str().find("checksum "));
  EXPECT_EQ(with_checksum(lines), file.str());
  return lines;
}

// A file opens only on the machine that it names, so it is made to name this one.
void rename_machine(std::string& lines, const std::string& new_line) {
  const std::size_t machine = lines.find("machine ");
  ASSERT_NE(machine, std::string::npos);
  lines.replace(machine, lines.find('\n', machine) - machine, new_line);
}

// It makes the plan itself, so that only one lies on the stack at a time.
template <class... Arguments>
void expect_measured(const Arguments&... arguments) {
  const Plan plan = make_plan(arguments...);
  EXPECT_NE(plan.describe().find("measured"), std::string::npos) << plan.describe();
}

TEST(StoredTuning, AFileOfTheFirstReleaseOpensWholeAndApplies) {
#ifdef __APPLE__
  GTEST_SKIP() << "the test does not name the caches as 0.1.0 did on macOS";
#endif
  std::string lines = lines_of(RESTRIDE_RELEASES_FOLDER "/0.1.0/tuning.txt");
#ifdef _WIN32
  const std::string empty = "machine unknown, caches";  // 0.1.0 knew no CPU's name there.
#else
  const std::string empty = Tuning().to_text();
#endif
  const std::size_t name = empty.find("machine ");
  rename_machine(lines,
                 empty.substr(name, empty.find(", caches") - name) + caches_in_version_one());
  Tuning tuning;
  ASSERT_TRUE(succeeds(tuning.from_text(with_checksum(lines))));
  EXPECT_EQ(tuning.size(), 12);

  for (const Tier tier : stored_tiers) {
    if (!tier_available(tier)) continue;
    for (const Layout& from : stored_sources) {
      expect_measured(from, from.as("NHWC"),
                      Options{Padding::zero(), Stores::automatic, tier, &tuning});
    }
  }
}

// The machine as 0.2.0 named it: by the name that Tuning still writes, and the caches that the
// library reports. A release that changes either must still recognise the old ones here.
std::string machine_in_version_two() {
  const std::string empty = Tuning().to_text();
  const std::size_t name = empty.find("machine ");
  const CacheSizes caches = cache_sizes();
  return empty.substr(name, empty.find(", caches") - name) + ", caches " +
         std::to_string(caches.l1_bytes) + " " + std::to_string(caches.l2_bytes) + " " +
         std::to_string(caches.last_level_bytes);
}

TEST(StoredTuning, AFileOfTheSecondReleaseOpensWholeAndApplies) {
  std::string lines = lines_of(RESTRIDE_RELEASES_FOLDER "/0.2.0/tuning.txt");
  rename_machine(lines, machine_in_version_two());
  Tuning tuning;
  ASSERT_TRUE(succeeds(tuning.from_text(with_checksum(lines))));
  EXPECT_EQ(tuning.size(), 16);

  // Each number of the profile, and each conversion, must be there when it is written again.
  const std::string written = tuning.to_text();
  const std::size_t profile = lines.find("\nprofile ");
  ASSERT_NE(profile, std::string::npos);
  EXPECT_NE(written.find(lines.substr(profile)), std::string::npos) << written;

  for (const Tier tier : stored_tiers) {
    if (!tier_available(tier)) continue;
    const Options options{Padding::zero(), Stores::automatic, tier, &tuning};
    for (const Layout& from : stored_sources) expect_measured(from, from.as("NHWC"), options);
    const Layout& pixels = stored_sources[1];
    expect_measured(pixels, pixels.as("NHWC", dtype::f32), Transform::cast(), options);
  }
}

}  // namespace
}  // namespace restride::test
