// ONNX's Transpose as an inference engine would have it: planned when shapes are known, and run on
// the engine's own threads with no allocation.
#include <cstdio>
#include <functional>
#include <numeric>
#include <restride/restride.hpp>
#include <thread>
#include <vector>

namespace engine {

// Stands in for the engine's pool, which would keep its threads between calls.
struct ThreadPool {
  int size;

  void run(int jobs, const std::function<void(int)>& job) const {
    std::vector<std::thread> threads;
    for (int i = 1; i < jobs; ++i) threads.emplace_back(job, i);
    job(0);
    for (std::thread& thread : threads) thread.join();
  }
};

class Transpose {
 public:
  explicit Transpose(std::vector<int64_t> perm) : perm_(std::move(perm)) {}

  restride::Status reshape(const std::vector<int64_t>& shape, int64_t element_bytes) {
    restride::Options options;
    options.stores = restride::Stores::cached;  // The next layer reads the output at once.
    plan_ = restride::make_plan(element_bytes, shape, perm_, options);
    return plan_.status();
  }

  // Small tensors stay on the calling thread: the plan knows how many parts are worth it.
  restride::Status forward(const void* input, void* output, const ThreadPool& pool) const {
    const auto on_pool = [&](int parts, restride::Task task) { pool.run(parts, task); };
    return plan_.run(input, output, restride::executor(pool.size, on_pool));
  }

 private:
  std::vector<int64_t> perm_;
  restride::Plan plan_;
};

}  // namespace engine

int main() {
  // A detector's head: (batch, 84 values, 8400 anchors) to one row for each anchor.
  constexpr std::size_t values = 84;
  constexpr std::size_t anchors = 8400;
  std::vector<float> input(values * anchors);
  std::vector<float> output(input.size());
  std::iota(input.begin(), input.end(), 0.0F);

  engine::Transpose transpose({0, 2, 1});
  restride::Status status = transpose.reshape({1, values, anchors}, sizeof(float));
  if (status.ok()) status = transpose.forward(input.data(), output.data(), engine::ThreadPool{4});
  if (!status.ok()) {
    std::printf("Transpose: %s\n", status.message());
    return 1;
  }
  std::printf("anchor 5 starts with %g, %g, %g\n", output[5 * values], output[5 * values + 1],
              output[5 * values + 2]);
}
