// Measured planning and its files. Which candidate wins depends on the machine, so no test asks.
#include <restride/detail/tuning/file.hpp>
#include <restride/tuning.hpp>

#include "support/check.hpp"

namespace restride::test {
namespace {

class Tunings : public testing::Test {
 protected:
  static constexpr double moment = 0.002;

  static bool is_measured(const Tuning& tuning, const Layout& source, const Layout& destination,
                          Options options = {}) {
    options.tuning = &tuning;
    return make_plan(source, destination, options).describe().find("measured") != std::string::npos;
  }

  std::string saved() const {
    Tuning tuning;
    EXPECT_TRUE(succeeds(tuning.measure(from, to, moment)));
    return tuning.to_text();
  }

  // A file of these lines, with the right checksum.
  static std::string sealed(const std::string& lines) {
    detail::Hash hash;
    hash.add(lines);
    char checksum[32];
    std::snprintf(checksum, sizeof checksum, "checksum %016llx\n",
                  static_cast<unsigned long long>(hash.value()));
    return lines + checksum;
  }

  static std::string first_two_lines(int version = 2) {
    return "restride-tuning " + std::to_string(version) + "\nmachine " +
           detail::machine_identity(version).chars + "\n";
  }

  const Layout from{dtype::f32, "NCHW", {1, 24, 20, 20}};
  const Layout to = from.as("NHWC");
};

TEST_F(Tunings, OnlyWhatWasMeasuredIsUsed) {
  Tuning tuning;
  EXPECT_FALSE(is_measured(tuning, from, to));
  ASSERT_TRUE(succeeds(tuning.measure(from, to, moment)));
  ASSERT_TRUE(succeeds(tuning.measure(from, to, moment)));
  EXPECT_EQ(tuning.size(), 1);
  EXPECT_TRUE(is_measured(tuning, from, to));
  const Layout renamed(dtype::i32, "XYZ", {24, 20, 20});
  EXPECT_TRUE(is_measured(tuning, renamed, renamed.as("YZX")));
  EXPECT_FALSE(is_measured(tuning, to, from));
  EXPECT_FALSE(is_measured(tuning, from, from.as("NCHW8c")));
  EXPECT_FALSE(is_measured(tuning, from, to, {Padding::zero(), Stores::streaming}));
}

TEST_F(Tunings, SavedTextLoadsWithAnyLineEndings) {
  const std::string text = saved();
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : text) windows += c == '\n' ? "\r\n" : std::string(1, c);
  for (const std::string& variant :
       {text, windows, text.substr(0, text.size() - 1), text + " \n"}) {
    Tuning tuning;
    ASSERT_TRUE(succeeds(tuning.from_text(variant)));
    EXPECT_EQ(tuning.to_text(), text);
    EXPECT_TRUE(is_measured(tuning, from, to));
  }
}

// This entry's text is what version 1 is. It must load, and be found, in every release.
TEST_F(Tunings, AnEntryOfVersionOneSteersItsPlan) {
  Tuning tuning;
  ASSERT_TRUE(succeeds(tuning.from_text(
      sealed(first_two_lines(1) + "65ba905c021dca1c,strided,8192,1,0,a label, with a comma\n"))));
  const Options options{Padding::zero(), Stores::automatic, Tier::portable, &tuning};
  EXPECT_STREQ(make_plan(from, to, options).strategy(), "strided");
  ASSERT_TRUE(succeeds(tuning.from_text(
      sealed(first_two_lines(1) + "65ba905c021dca1c,a later strategy,8192,1,0,\n"))));
  EXPECT_STREQ(make_plan(from, to, options).strategy(), "tile");
}

// A one-shot permute() works out its key without layouts, and must arrive at a plan's.
TEST_F(Tunings, PermuteAsksForThePlansKey) {
  struct Recorder final : detail::MeasuredChoices {
    mutable std::vector<std::uint64_t> keys;
    const detail::Choice* find(std::uint64_t key) const override {
      keys.push_back(key);
      return nullptr;
    }
  } recorder;
  Options options;
  options.tuning = &recorder;
  const Bytes src = random_values(from.size_bytes());
  Bytes dst(src.size());
  ASSERT_TRUE(succeeds(make_plan(from, to, options).status()));
  ASSERT_TRUE(succeeds(permute(src.data(), dst.data(), 4, from.extents(), {0, 2, 3, 1}, options)));
  ASSERT_EQ(recorder.keys.size(), 2U);
  EXPECT_EQ(recorder.keys[0], recorder.keys[1]);
}

TEST_F(Tunings, EveryCutAndEveryChangedByteIsRefused) {
  const std::string text = saved();
  Tuning tuning;
  ASSERT_TRUE(succeeds(tuning.from_text(text)));
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    std::string changed = text;
    changed[i] ^= 1;
    EXPECT_FALSE(tuning.from_text(changed).ok()) << i;
    EXPECT_FALSE(tuning.from_text(text.substr(0, i)).ok()) << i;
  }
  EXPECT_EQ(tuning.to_text(), text);
}

TEST_F(Tunings, MistakesAreNamed) {
  Tuning tuning;
  const auto damaged = StatusCode::invalid_format;
  EXPECT_TRUE(fails_with(tuning.from_text("hello"), damaged, "not a tuning file"));
  EXPECT_TRUE(fails_with(tuning.from_text("restride-tuning 3\n"), StatusCode::unsupported,
                         "has version 3"));
  EXPECT_TRUE(fails_with(tuning.from_text(sealed("restride-tuning 1\nmachine Z80\n")),
                         StatusCode::mismatch, "another machine (Z80)"));
  EXPECT_TRUE(fails_with(tuning.from_text(saved() + saved()), damaged, "more after its checksum"));
  EXPECT_TRUE(fails_with(tuning.from_text(std::string(5 << 20, 'x')), StatusCode::unsupported,
                         "at most 4 MiB"));
  for (const char* entry : {"1,tile,0,0,0,\n", "1,tile,99999999999,0,0,\n", "1,tile,8192,3,0,\n",
                            "1,tile,8192,0,3,\n", "x,tile,8192,0,0,\n", "\n"}) {
    EXPECT_TRUE(fails_with(tuning.from_text(sealed(first_two_lines(1) + entry)), damaged, "line 3"))
        << entry;
  }
  for (const char* line :
       {"1,tile,8192,0,0,\n", "1,tile,0,64,64,0,0,0,0,0,0,0,0,0,\n",
        "1,tile,8192,-1,64,0,0,0,0,0,0,0,0,0,\n", "1,tile,8192,64,64,0,0,0,0,0,0,0,0,3,\n",
        "profile l1_bytes=0\n", "profile followed_streams=1\n"}) {
    EXPECT_TRUE(fails_with(tuning.from_text(sealed(first_two_lines() + line)), damaged, "line 3"))
        << line;
  }
  EXPECT_TRUE(
      fails_with(tuning.measure(from, to, 0), StatusCode::invalid_argument, "positive number"));
  EXPECT_TRUE(
      fails_with(tuning.measure(from, to, NAN), StatusCode::invalid_argument, "positive number"));
  EXPECT_TRUE(fails_with(tuning.measure(from, to.crop('C', 0, 2)), StatusCode::mismatch, "axis C"));
  EXPECT_EQ(tuning.size(), 0);
}

TEST_F(Tunings, EveryNumberOfAScheduleSurvivesTheFile) {
  const std::string text =
      sealed(first_two_lines() + "65ba905c021dca1c,tile,1024,128,64,256,0,1,0,1,1,0,1,2,a label\n");
  Tuning tuning;
  ASSERT_TRUE(succeeds(tuning.from_text(text)));
  EXPECT_EQ(tuning.to_text(), text);
  const Options options{Padding::zero(), Stores::automatic, Tier::portable, &tuning};
  const std::string description = make_plan(from, to, options).describe();
  EXPECT_NE(description.find("blocks of 24 x 16, cached stores from a stage, prefetching"),
            std::string::npos)
      << description;
}

TEST_F(Tunings, ATransformIsMeasuredApartFromTheMove) {
  const Layout halves = from.as("NHWC", dtype::f16);
  Tuning tuning;
  Options options;
  options.tuning = &tuning;
  const auto described = [&](const Layout& destination) {
    return make_plan(from, destination, Transform::affine(1, 2), options).describe();
  };
  ASSERT_TRUE(succeeds(tuning.measure(from, to, moment)));
  EXPECT_NE(described(to).find("estimated"), std::string::npos);
  ASSERT_TRUE(succeeds(tuning.measure(from, halves, Transform::cast(), moment)));
  EXPECT_NE(described(halves).find("measured"), std::string::npos);
  EXPECT_EQ(tuning.size(), 2);
}

TEST_F(Tunings, AProfileSteersEveryEstimate) {
  const auto described = [&](const char* prefetch_from) {
    Tuning tuning;
    EXPECT_TRUE(succeeds(tuning.from_text(
        sealed(first_two_lines() +
               "profile l1_bytes=1024 own_cache_bytes=2048 prefetch_from_bytes=" + prefetch_from +
               " prefetch_stores_from_bytes=99999999"
               " stream_runs_from_bytes=99999999 stream_scattered_from_bytes=99999999"
               " stream_staged_from_bytes=99999999 stream_crowded_from_bytes=99999999"
               " followed_streams=1 cached_run_bytes=64"
               " sweep_bytes=64 streamed_run_bytes=64 staged_pitch_bytes=1024"
               " whole_tiles_from_bytes=1\n"))));
    Options options;
    options.tuning = &tuning;
    const Layout square(dtype::f32, "HW", {300, 300});
    return make_plan(square, square.as("WH"), options).describe();
  };
  EXPECT_NE(described("4096").find("cached stores, prefetching\n"), std::string::npos);
  EXPECT_NE(described("99999999").find("cached stores\n"), std::string::npos);
}

TEST_F(Tunings, AMeasuredProfileIsKeptInTheText) {
  Tuning tuning;
  EXPECT_TRUE(
      fails_with(tuning.measure_machine(-1), StatusCode::invalid_argument, "positive number"));
  ASSERT_TRUE(succeeds(tuning.measure_machine(moment)));
  const std::string text = tuning.to_text();
  EXPECT_NE(text.find("\nprofile l1_bytes=" + std::to_string(cache_sizes().l1_bytes) + " "),
            std::string::npos)
      << text;
  Tuning loaded;
  ASSERT_TRUE(succeeds(loaded.from_text(text)));
  EXPECT_EQ(loaded.to_text(), text);
  ASSERT_TRUE(succeeds(loaded.from_text(Tuning().to_text())));
  EXPECT_EQ(loaded.to_text(), Tuning().to_text());
}

}  // namespace
}  // namespace restride::test
