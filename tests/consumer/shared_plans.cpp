// For ThreadSanitizer: threads share plans, and write parts of one destination. With an argument
// they all run the same part, which must be reported.
#include <cstdio>
#include <restride/restride.hpp>
#include <thread>
#include <vector>

namespace {

using namespace restride;
constexpr int threads = 3;

template <class Work>
bool on_threads(Work work) {
  bool ok[threads] = {};
  std::thread pool[threads];
  for (int i = 0; i < threads; ++i) pool[i] = std::thread([&, i] { ok[i] = work(i); });
  for (std::thread& thread : pool) thread.join();
  return ok[0] && ok[1] && ok[2];
}

bool parts_agree_with_wholes(const Plan& plan, const Layout& from, const Layout& to, bool races) {
  std::vector<std::uint8_t> src(static_cast<std::size_t>(from.size_bytes()));
  for (std::size_t i = 0; i < src.size(); ++i) src[i] = static_cast<std::uint8_t>(i % 61);
  std::vector<std::uint8_t> shared(static_cast<std::size_t>(to.size_bytes()));
  std::vector<std::vector<std::uint8_t>> own(threads, shared);
  const bool ran = on_threads([&](int i) {
    return plan.run_part(src.data(), shared.data(), races ? threads - 1 : i, threads).ok() &&
           plan.run(src.data(), own[static_cast<std::size_t>(i)].data()).ok() &&
           !plan.describe().empty();
  });
  return ran && own == decltype(own)(threads, shared);
}

}  // namespace

int main(int argc, char** /*argv*/) {
  // The library's first use detects the CPU, and any thread may be first.
  bool ok = on_threads([](int /*i*/) { return make_plan(4, {9, 9}, {1, 0}).ok(); });

  for (const Stores stores : {Stores::cached, Stores::streaming}) {
    for (const int channels : {3, 43}) {
      const Layout bytes(dtype::u8, "NCHW", {4, channels, 29, 31});
      const Options options{Padding::zero(), stores};
      for (const char* format : {"NHWC", "NCHW16c", "WHCN", "NHCW"}) {
        for (const Layout& from : {bytes, bytes.as("NCHW7c").flip('W')}) {
          const Layout to = from.as(format);
          const Layout wide = from.as(format, dtype::f16);
          const Plan scales = make_plan(from, wide, Transform::affine(3, 0.5), options);
          ok = ok && parts_agree_with_wholes(make_plan(from, to, options), from, to, argc > 1) &&
               parts_agree_with_wholes(scales, from, wide, argc > 1);
        }
      }
    }
  }
  std::puts(ok ? "threads share plans and parts" : "wrong");
  return ok ? 0 : 1;
}
