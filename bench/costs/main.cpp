// usage: restride-costs [overheads | casts | weights | all] [ROUNDS]
#include <cstring>
#include <random>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "costs/costs.hpp"

namespace restride::bench {

void Tensor::fill_randomly() {
  std::vector<float> numbers(
      static_cast<std::size_t>(layout_.size_bytes() / layout_.dtype().bytes));
  std::minstd_rand random(1);
  for (float& number : numbers) number = static_cast<float>(random() % 4000) / 8 - 150;
  const IntList extents{numbers.size()};
  cli::require(convert(restride::view(numbers.data(), "X", extents),
                       View(data(), layout_.dtype(), "X", extents), Transform::cast()));
}

void Tensor::require_equal(const Tensor& other, const std::string& what) const {
  if (std::memcmp(lines_.data(), other.lines_.data(),
                  static_cast<std::size_t>(layout_.size_bytes())) != 0)
    throw cli::Failure("the results differ for " + what);
}

namespace {

int run(const std::vector<std::string>& arguments) {
  const std::string tables = arguments.empty() ? "all" : arguments[0];
  const std::vector<int64_t> rounds =
      cli::parse_integers("ROUNDS", arguments.size() > 1 ? arguments[1] : "11");
  if ((tables != "all" && tables != "overheads" && tables != "casts" && tables != "weights") ||
      arguments.size() > 2 || rounds.size() != 1 || rounds[0] < 1 || rounds[0] > 10'000) {
    throw cli::UsageError("usage: restride-costs [overheads | casts | weights | all] [ROUNDS]");
  }
  if (tables == "all" || tables == "overheads") report_overheads(static_cast<int>(rounds[0]));
  if (tables == "all" || tables == "casts") report_casts(static_cast<int>(rounds[0]));
  if (tables == "all" || tables == "weights") report_weights(static_cast<int>(rounds[0]));
  return 0;
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-costs", [&] {
    return restride::bench::run({argv + 1, argv + argc});
  });
}
