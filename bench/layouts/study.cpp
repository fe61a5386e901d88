#include "layouts/study.hpp"

#include <cstring>
#include <deque>
#include <random>

#include "cli/errors.hpp"
#include "cli/npy_layout.hpp"
#include "layouts/consumers.hpp"

#ifdef _OPENMP
#include <restride/interop/openmp.hpp>
#endif

namespace restride::bench {
namespace {

// Aligned to a cache line, as an engine's tensors are.
class Tensor {
 public:
  explicit Tensor(const Layout& layout, int64_t least_bytes = 0)
      : layout_(layout),
        lines_(static_cast<std::size_t>(std::max(layout.size_bytes(), least_bytes) / 64 + 1)) {}

  View view() { return {lines_.data(), layout_}; }

 private:
  struct alignas(64) Line {
    char bytes[64];
  };

  Layout layout_;
  std::vector<Line> lines_;
};

auto executor_for([[maybe_unused]] int threads) {
#ifdef _OPENMP
  return openmp_executor(threads);
#else
  if (threads != 1)
    throw cli::UsageError("this restride-bench was built without OpenMP, so --threads must be 1");
  return executor(1, [](int /*parts*/, Task /*task*/) {});
#endif
}

// Small whole numbers, whose sums are exact in any order, so results can be compared across
// layouts.
void fill(const View& tensor) {
  const Layout bytes = tensor.layout().as(cli::axis_names(tensor.layout()), dtype::u8);
  std::vector<std::uint8_t> values(static_cast<std::size_t>(bytes.size_bytes()));
  std::minstd_rand random(1);
  for (std::uint8_t& value : values) value = static_cast<std::uint8_t>(random() % 3);
  if (dtype::is_real(tensor.layout().dtype()))
    cli::require(convert(view(values.data(), bytes), tensor, Transform::cast()));
}

std::vector<double> numbers_of(const ConstView& tensor, const char* format) {
  const Layout plain = tensor.layout().as(format, dtype::f64);
  std::vector<double> numbers(static_cast<std::size_t>(plain.element_count()));
  cli::require(convert(tensor, view(numbers.data(), plain), Transform::cast()));
  return numbers;
}

bool are_close(const std::vector<double>& a, const std::vector<double>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](double x, double y) {
    return std::abs(x - y) <= 0.01 * std::abs(x) + 0.01;
  });
}

bool is_image_batch(const Layout& layout) {
  const Layout plain = layout.as("NCHW");
  return plain.ok() && layout.extent('H') * layout.extent('W') > 1;
}

ConsumerTimes time_consumer(const Consumer& consumer, std::deque<Tensor>& inputs,
                            std::deque<Tensor>& outputs, const Study& study, int rounds) {
  ConsumerTimes times{consumer.name, consumer.keeps_layout, {}};
  std::vector<Route> routes;
  std::vector<std::size_t> timed;
  std::vector<double> expected;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const View result = outputs[i].view();
    const Prepared prepared = consumer.prepare(inputs[i].view(), result.data(), study.threads);
    times.by_layout.push_back({0, prepared.note});
    if (!prepared.route) continue;
    prepared.route();
    const std::vector<double> numbers =
        consumer.keeps_layout ? numbers_of(result, "NCHW")
                              : numbers_of(view(result.data(), result.layout().dtype(), "C",
                                                {result.layout().extent('C')}),
                                           "C");
    if (timed.empty()) expected = numbers;
    if (!are_close(expected, numbers)) {
      times.by_layout.back().note =
          "its result differs from the one in " + study.layouts[timed[0]].name;
      continue;
    }
    routes.push_back(prepared.route);
    timed.push_back(i);
  }
  const std::vector<double> seconds = median_seconds(routes, rounds);
  for (std::size_t i = 0; i < timed.size(); ++i) times.by_layout[timed[i]].seconds = seconds[i];
  return times;
}

}  // namespace

std::string Study::title() const {
  const Layout& first = layouts[0].layout;
  return dtype::name(first.dtype()) + " " + cli::axis_names(first) + " " +
         cli::shape_text(cli::shape_of(first)) + " on " + std::to_string(threads) +
         (threads == 1 ? " thread" : " threads");
}

double Study::detour_seconds(const ConsumerTimes& consumer, std::size_t layout) const {
  return layout == 0 ? 0
                     : conversion_seconds[0][layout] +
                           (consumer.keeps_layout ? conversion_seconds[layout][0] : 0);
}

int64_t Study::layers_to_pay(const ConsumerTimes& consumer, std::size_t layout) const {
  const double there = consumer.by_layout[layout].seconds;
  const double saving = consumer.by_layout[0].seconds - there;
  // A smaller saving than this could be noise.
  if (there == 0 || saving < 0.05 * consumer.by_layout[0].seconds) return 0;
  return static_cast<int64_t>(detour_seconds(consumer, layout) / saving) + 1;
}

Study run_study(std::vector<NamedLayout> layouts, int threads, int rounds) {
  Study study{std::move(layouts), threads, {}, {}};
  const auto pool = executor_for(threads);
  const Layout& first = study.layouts[0].layout;
  std::deque<Tensor> inputs;
  std::deque<Tensor> outputs;
  for (const NamedLayout& named : study.layouts) {
    inputs.emplace_back(named.layout);
    outputs.emplace_back(named.layout, (first.extent('C') + 64) * 8);
    if (inputs.size() == 1) {
      fill(inputs[0].view());
    } else {
      cli::require(convert(inputs[0].view(), inputs.back().view()));
    }
  }

  std::vector<Route> routes;
  for (Tensor& input : inputs) {
    for (Tensor& output : outputs) {
      const Layout bytes(dtype::u8, "W", {input.view().layout().size_bytes()});
      const bool is_copy = &input == &inputs[routes.size() % inputs.size()];
      const Plan plan = is_copy ? make_plan(bytes, bytes)
                                : make_plan(input.view().layout(), output.view().layout());
      cli::require(plan.status());
      routes.emplace_back([plan, &pool, src = input.view().data(), dst = output.view().data()] {
        cli::require(plan.run(src, dst, pool));
      });
    }
  }
  const std::vector<double> seconds = median_seconds(routes, rounds);
  const auto count = static_cast<std::ptrdiff_t>(inputs.size());
  for (auto row = seconds.begin(); row != seconds.end(); row += count)
    study.conversion_seconds.emplace_back(row, row + count);

  if (!is_image_batch(first)) return study;
  for (const Consumer& consumer : consumers)
    study.consumers.push_back(time_consumer(consumer, inputs, outputs, study, rounds));
  return study;
}

}  // namespace restride::bench
