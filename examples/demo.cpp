// Converts an image batch from NHWC to NCHW, checks every element, and times it beside a copy.
//
//     restride-demo [BATCH.npy]
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <random>
#include <restride/restride.hpp>
#include <vector>

#include "cli/errors.hpp"
#include "cli/npy_layout.hpp"

namespace {

using restride::Layout;
using restride::cli::Failure;
using Bytes = std::vector<char>;

struct Batch {
  Layout layout;
  Bytes bytes;
};

Batch random_batch() {
  const Layout layout(restride::dtype::u8, "NHWC", {8, 480, 640, 3});
  Bytes bytes(static_cast<std::size_t>(layout.size_bytes()));
  std::generate(bytes.begin(), bytes.end(),
                [random = std::minstd_rand(std::random_device()())]() mutable {
                  return static_cast<char>(random());
                });
  return {layout, bytes};
}

Batch load_batch(const char* path) {
  const restride::cli::NpyInput file(path);
  const bool one_image = file.header().shape.size() == 3;
  const Layout layout =
      restride::cli::layout_of_file(file.header(), one_image ? "HWC" : "NHWC", {});
  if (layout.element_count() == 0) throw Failure(std::string(path) + " has no elements");
  const auto* data = static_cast<const char*>(file.data());
  return {layout, Bytes(data, data + layout.size_bytes())};
}

// Walks the result in NCHW order, and looks each element up in the source.
bool is_converted(const Batch& batch, const char* result) {
  const Layout& layout = batch.layout;
  const auto element_bytes = static_cast<std::size_t>(layout.dtype().bytes);
  for (int64_t n = 0; n < layout.extent('N'); ++n) {
    for (int64_t c = 0; c < layout.extent('C'); ++c) {
      for (int64_t h = 0; h < layout.extent('H'); ++h) {
        for (int64_t w = 0; w < layout.extent('W'); ++w, result += element_bytes) {
          const int64_t offset = layout.rank() == 3 ? layout.offset_bytes({h, w, c})
                                                    : layout.offset_bytes({n, h, w, c});
          if (std::memcmp(result, batch.bytes.data() + offset, element_bytes) != 0) return false;
        }
      }
    }
  }
  return true;
}

// The median of several batches of calls, each long enough for the clock.
template <class Work>
double seconds_for(std::size_t bytes, Work work) {
  const std::size_t calls = 1 + 2'000'000 / (bytes + 1000);
  std::vector<double> seconds(15);
  for (double& sample : seconds) {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < calls; ++i) work();
    sample = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2] / static_cast<double>(calls);
}

int demo(const char* path) {
  const Batch batch = path != nullptr ? load_batch(path) : random_batch();
  const std::size_t size = batch.bytes.size();
  Bytes result(size);

  const restride::Plan plan = restride::make_plan(batch.layout, batch.layout.as("NCHW"));
  const auto convert = [&] { restride::cli::require(plan.run(batch.bytes.data(), result.data())); };
  convert();
  if (!is_converted(batch, result.data())) throw Failure("the result is wrong");
  std::printf("%s\nAll %lld elements are where NCHW puts them.\n\n", plan.describe().c_str(),
              static_cast<long long>(batch.layout.element_count()));

  const double ours = seconds_for(size, convert);
  const double copy =
      seconds_for(size, [&] { std::memcpy(result.data(), batch.bytes.data(), size); });
  const double gigabytes = static_cast<double>(size) / 1e9;
  std::printf("restride %10.1f us %6.1f GB/s   %s kernel on %s, one thread\n", ours * 1e6,
              gigabytes / ours, plan.strategy(), restride::tier_name(plan.tier()));
  std::printf("memcpy   %10.1f us %6.1f GB/s\n", copy * 1e6, gigabytes / copy);
  std::printf("That is %.2f of the speed of a plain copy.\n", copy / ours);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-demo", [&] {
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
      throw restride::cli::UsageError("the one argument, if any, is a .npy in NHWC or HWC order");
    }
    return demo(argc == 2 ? argv[1] : nullptr);
  });
}
