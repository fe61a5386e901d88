#include "support/check.hpp"

#include <algorithm>
#include <cstdlib>
#include <restride/detail/tuning/candidates.hpp>

namespace restride::test {
namespace {

template <std::size_t Size>
struct Element {
  std::uint8_t bytes[Size];
};

// Only some element sizes can have a value.
bool make_padding_value(const Bytes& value, Padding& padding) {
  const auto attempt = [&](auto element) {
    if (sizeof element != value.size()) return false;
    std::memcpy(&element, value.data(), sizeof element);
    padding = Padding::value(element);
    return true;
  };
  return attempt(Element<1>()) || attempt(Element<2>()) || attempt(Element<4>()) ||
         attempt(Element<8>()) || attempt(Element<16>());
}

detail::Choice choice_for_tiny_cache(Random& random, const Options& options) {
  detail::Schedule schedule = random_schedule(random);
  schedule.block_bytes = 1024;
  schedule.streams = options.stores == Stores::streaming;
  return detail::choice_of("estimate", schedule);
}

// Whatever a part changes is noted and then spoilt, so a second writer changes it again.
testing::AssertionResult run_parts_apart(const Plan& plan, const void* src,
                                         const GuardedBuffer& dst, int64_t dst_origin, int parts) {
  std::uint8_t* pages = dst.data() - dst.offset();
  const Bytes original = dst.pages();
  Bytes result = original;
  for (int part = parts - 1; part >= 0; --part) {
    const Status status = plan.run_part(src, dst.data() - dst_origin, part, parts);
    if (!status.ok()) return succeeds(status);
    for (std::size_t i = 0; i < original.size(); ++i) {
      if (pages[i] == original[i]) continue;
      if (result[i] != original[i])
        return testing::AssertionFailure() << "two parts wrote byte " << i;
      result[i] = std::exchange(pages[i], original[i]);
    }
  }
  std::copy(result.begin(), result.end(), pages);
  return testing::AssertionSuccess();
}

}  // namespace

detail::Schedule random_schedule(Random& random) {
  const auto size = [&](int least) {
    return random.pick({least, least, 4 * least, static_cast<int>(random.between(least, 9000)),
                        1 << 16, detail::max_schedule_bytes});
  };
  const auto distance = [&] { return random.pick({0, 1, 64, 700, detail::max_ahead_bytes}); };
  return {size(1024),
          size(1),
          size(1),
          distance(),
          distance(),
          random.one_in(2),
          random.one_in(2),
          random.one_in(2),
          random.one_in(3),
          random.one_in(2),
          static_cast<detail::BlockOrder>(random.index(2)),
          static_cast<detail::LoopOrder>(random.index(3))};
}

Trial random_trial(Random& random, const Options& options) {
  const auto place = [&] {
    return random.pick<int64_t>({GuardedBuffer::at_end, 0, random.between(1, 64)});
  };
  Trial trial{options};
  trial.options.stores = random.pick({Stores::automatic, Stores::streaming});
  trial.padding = random.pick({Trial::Pad::zero, Trial::Pad::keep, Trial::Pad::value});
  trial.parts = random.pick({1, 1, 1, 2, 3, 7});
  trial.src_offset = place();
  trial.dst_offset = place();
  trial.tiny_cache = random.one_in(2);
  return trial;
}

testing::AssertionResult converts(const TensorModel& from, const TensorModel& to,
                                  const Trial& trial, std::string* strategy) {
  Random random(static_cast<std::uint64_t>(to.span().second));
  Options options = trial.options;
  Bytes fill = random_values(to.element_bytes);
  if (trial.padding != Trial::Pad::value || !make_padding_value(fill, options.padding)) {
    std::fill(fill.begin(), fill.end(), 0);
  }
  if (trial.padding == Trial::Pad::keep) options.padding = Padding::keep();

  const detail::FixedChoice tiny_cache(choice_for_tiny_cache(random, options));
  if (trial.tiny_cache) options.tuning = &tiny_cache;

  const Plan plan = make_plan(from.layout, to.layout, options);
  const auto failure = [&] {
    return testing::AssertionFailure() << from.history << " -> " << to.history << "\n"
                                       << plan.describe();
  };
  if (!plan.ok()) return failure();
  if (tier_available(options.max_tier) && plan.tier() != options.max_tier)
    return failure() << "wrong tier";
  if (strategy != nullptr) *strategy = plan.strategy();

  // Each buffer is exactly its layout's span, so the user's pointer may lie outside it.
  const auto [src_origin, src_end] = from.span();
  const auto [dst_origin, dst_end] = to.span();
  const GuardedBuffer src(src_end - src_origin, trial.src_offset, random);
  const GuardedBuffer dst(dst_end - dst_origin, trial.dst_offset, random);
  src.forbid_writes();
  const std::uint8_t* source = src.data() - src_origin;

  Bytes expected = dst.pages();
  std::uint8_t* wanted = expected.data() + dst.offset() - dst_origin;
  if (trial.padding != Trial::Pad::keep && dst_end != dst_origin) {
    for_each_slot(to,
                  [&](int64_t offset) { std::memcpy(wanted + offset, fill.data(), fill.size()); });
  }
  for_each_element(from, to, [&](int64_t src_offset, int64_t dst_offset) {
    std::memcpy(wanted + dst_offset, source + src_offset, fill.size());
  });

  const testing::AssertionResult ran =
      trial.parts == 1 ? succeeds(plan.run(source, dst.data() - dst_origin))
                       : run_parts_apart(plan, source, dst, dst_origin, trial.parts);
  if (!ran) return failure() << ran.message();
  const Bytes actual = dst.pages();
  if (actual == expected) return testing::AssertionSuccess();
  const auto wrong = std::mismatch(actual.begin(), actual.end(), expected.begin()).first;
  return failure() << "first wrong byte: " << wrong - actual.begin() - dst.offset() + dst_origin;
}

testing::AssertionResult fails_with(const Status& status, StatusCode code,
                                    const std::string& words) {
  if (status.code() == code && std::string(status.message()).find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "code " << static_cast<int>(status.code()) << ": " << status.message();
}

int rounds(int usual) {
  const char* percent = std::getenv("RESTRIDE_TEST_ROUNDS");
  return percent == nullptr ? usual
                            : static_cast<int>(usual * std::strtol(percent, nullptr, 10) / 100);
}

}  // namespace restride::test
