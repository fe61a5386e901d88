// Any text as a tuning file. A refusal changes nothing, and no entry can make a conversion wrong.
#include <restride/detail/tuning/file.hpp>
#include <restride/tuning.hpp>

#include "fuzz/targets.hpp"
#include "support/check.hpp"

namespace restride::fuzz {
namespace {

// A fuzzer would never find the machine's name or a checksum, so they are put around its lines.
std::string sealed(const std::string& lines) {
  static const std::string empty = Tuning().to_text();
  const std::string text = empty.substr(0, empty.find("checksum")) + lines + "\n";
  detail::Hash hash;
  hash.add(text);
  return text + "checksum " + detail::hex_text(hash.value()) + "\n";
}

}  // namespace

void tuning(Input& input) {
  const test::Extents extents{{'C', input.ConsumeIntegralInRange(1, 40)}, {'H', 3}, {'W', 21}};
  const int64_t bytes = input.PickValueInArray({1, 2, 3, 4, 8, 16});
  const test::TensorModel from(bytes, "CHW", extents);
  const test::TensorModel to(bytes, input.PickValueInArray({"HWC", "CHW8c", "WHC"}), extents);
  const Plan estimated = make_plan(from.layout, to.layout);
  const std::string key = detail::hex_text(detail::key_of(
      detail::geometry_of(from.layout), detail::geometry_of(to.layout), estimated.tier(), {}));

  const bool is_whole_file = input.ConsumeBool();
  const std::string given = input.ConsumeRemainingBytesAsString();
  Tuning loaded;
  if (!accepted(loaded.from_text(is_whole_file ? given : sealed(key + "," + given)))) {
    require(loaded.size() == 0, "a refused file changes nothing");
    return;
  }
  Tuning again;
  require(again.from_text(loaded.to_text()).ok() && again.to_text() == loaded.to_text(),
          "what is loaded can be saved and loaded");
  test::Trial trial;
  trial.options.tuning = &loaded;
  const testing::AssertionResult result = test::converts(from, to, trial);
  require(result, result.message());
}

}  // namespace restride::fuzz
