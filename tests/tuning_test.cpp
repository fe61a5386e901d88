// Measured planning and its files. Which candidate wins depends on the machine, so no test asks.
#include <restride/detail/tuning/candidates.hpp>
#include <restride/tuning.hpp>

#include "support/check.hpp"
#include "support/random_tensor.hpp"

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

  static std::string first_two_lines() {
    const std::string empty = Tuning().to_text();
    return empty.substr(0, empty.find("checksum"));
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
      sealed(first_two_lines() + "65ba905c021dca1c,strided,8192,1,0,a label, with a comma\n"))));
  EXPECT_EQ(first_two_lines().rfind("restride-tuning 1\nmachine ", 0), 0U);
  const Options options{Padding::zero(), Stores::automatic, Tier::portable, &tuning};
  EXPECT_STREQ(make_plan(from, to, options).strategy(), "strided");
  ASSERT_TRUE(succeeds(tuning.from_text(
      sealed(first_two_lines() + "65ba905c021dca1c,a later strategy,8192,1,0,\n"))));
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
  EXPECT_TRUE(fails_with(tuning.from_text("restride-tuning 2\n"), StatusCode::unsupported,
                         "has version 2"));
  EXPECT_TRUE(fails_with(tuning.from_text(sealed("restride-tuning 1\nmachine Z80\n")),
                         StatusCode::mismatch, "another machine (Z80)"));
  EXPECT_TRUE(fails_with(tuning.from_text(saved() + saved()), damaged, "more after its checksum"));
  EXPECT_TRUE(fails_with(tuning.from_text(std::string(5 << 20, 'x')), StatusCode::unsupported,
                         "at most 4 MiB"));
  for (const char* entry : {"1,tile,0,0,0,\n", "1,tile,99999999999,0,0,\n", "1,tile,8192,3,0,\n",
                            "1,tile,8192,0,3,\n", "x,tile,8192,0,0,\n", "\n"}) {
    EXPECT_TRUE(fails_with(tuning.from_text(sealed(first_two_lines() + entry)), damaged, "line 3"))
        << entry;
  }
  EXPECT_TRUE(
      fails_with(tuning.measure(from, to, 0), StatusCode::invalid_argument, "positive number"));
  EXPECT_TRUE(
      fails_with(tuning.measure(from, to, NAN), StatusCode::invalid_argument, "positive number"));
  EXPECT_TRUE(fails_with(tuning.measure(from, to.crop('C', 0, 2)), StatusCode::mismatch, "axis C"));
  EXPECT_EQ(tuning.size(), 0);
}

RESTRIDE_ON_EVERY_TIER(Candidates);

// With the block sizes at the ends of what a file may hold, too.
TEST_P(Candidates, EveryOneGivesTheOraclesResult) {
  struct OneChoice final : detail::MeasuredChoices {
    detail::Choice choice{};
    const detail::Choice* find(std::uint64_t /*key*/) const override { return &choice; }
  } chosen;
  for (int seed = 0; seed < rounds(100); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const auto bytes = random.pick<int64_t>({1, 2, 3, 4, 8, 16});
    const Extents extents = random_extents(random, random.between(2, 4), 60'000 / bytes);
    const Features features{random.one_in(4), random.one_in(3)};
    const TensorModel from = random_tensor(random, extents, bytes, features, true, true);
    const TensorModel to = random_tensor(random, extents, bytes, features, false, false);
    for (const detail::Candidate& candidate :
         detail::candidates_for(make_plan(from.layout, to.layout, options()), Stores::automatic)) {
      Trial trial = random_trial(random, options());
      chosen.choice = candidate.choice;
      chosen.choice.streaming = random.pick({0, 1, 2});
      chosen.choice.block_bytes =
          random.pick<int64_t>({candidate.choice.block_bytes, 1024, 1 << 24});
      trial.options.tuning = &chosen;
      trial.tiny_cache = false;
      ASSERT_TRUE(converts(from, to, trial)) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace restride::test
