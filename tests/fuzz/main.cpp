// restride-fuzz --TARGET [libFuzzer's flags]. One program for all targets spares four long links.
#include <cstdio>
#include <cstdlib>

#include "fuzz/targets.hpp"

namespace restride::fuzz {
namespace {

using Target = void (*)(Input&);

constexpr std::pair<std::string_view, Target> targets[] = {
    {"--formats", formats}, {"--patterns", patterns}, {"--npy", npy},
    {"--tuning", tuning},   {"--layouts", layouts},   {"--tensor_files", tensor_files},
};

Target chosen = nullptr;

}  // namespace

void require(bool holds, const std::string& promise) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", promise.c_str());
  std::abort();
}

bool accepted(const Status& status) {
  require(*status.message() != '\0', "a failure has a message");
  return status.ok();
}

int64_t any_number(Input& input) {
  const int byte = input.ConsumeIntegral<std::uint8_t>();
  if (byte < 200) return (byte + 1) % 20;
  if (byte < 220) return 199 - byte;
  if (byte >= 250) return input.ConsumeIntegral<int64_t>();
  const std::uint64_t power = std::uint64_t{1} << input.ConsumeIntegralInRange(0, 63);
  return static_cast<int64_t>(power + static_cast<std::uint64_t>(byte % 3 - 1));
}

IntList any_numbers(Input& input, int count) {
  IntList numbers;
  for (int i = 0; i < count; ++i) numbers.push_back(any_number(input));
  return numbers;
}

bool is_small(const Layout& layout) {
  return layout.ok() && layout.size_bytes() <= 1 << 16 &&
         layout.element_count() <= (1 << 12) / layout.dtype().bytes;
}

}  // namespace restride::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  for (const auto& [flag, target] : restride::fuzz::targets) {
    if (*argc > 1 && flag == (*argv)[1]) restride::fuzz::chosen = target;
  }
  if (restride::fuzz::chosen != nullptr) return 0;
  std::fputs("the first argument must be one of", stderr);
  for (const auto& target : restride::fuzz::targets)
    std::fprintf(stderr, " %s", target.first.data());
  std::fputs("\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  restride::fuzz::Input input(data, size);
  restride::fuzz::chosen(input);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
