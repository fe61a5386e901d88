// What planning, a mirror, padding and many parts add, each beside a twin that does without.
#include <deque>
#include <iostream>

#include "cli/errors.hpp"
#include "costs/costs.hpp"
#include "present.hpp"

namespace restride::bench {
namespace {

const Transform imagenet =
    Transform::normalise({0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}, Units::zero_to_one);

class Overheads {
 public:
  explicit Overheads(int rounds) : rounds_(rounds) {}

  void report() {
    add_tiny_plans();
    add_one_shot_calls();
    add_mirrors();
    add_padding_and_parts();
    print_rows(std::cout << '\n', rows_);
  }

 private:
  void add(const std::string& name, const Route& route, const std::string& twin_name,
           const Route& twin) {
    const std::vector<double> seconds = median_seconds({route, twin}, rounds_);
    rows_.push_back({name, duration(seconds[0]), twin_name, duration(seconds[1]),
                     fixed(seconds[0] / seconds[1], 2)});
  }

  Tensor& tensor(const Layout& layout) {
    cli::require(layout.status());
    tensors_.emplace_back(layout).fill_randomly();
    return tensors_.back();
  }

  // The result is checked against that of a one-shot call, which lowers and shares out for itself.
  Route planned(const Layout& from, const Layout& to, const Transform& transform, int parts = 1) {
    Tensor& src = tensor(from);
    Tensor& dst = tensor(to);
    Tensor expected(to);
    cli::require(convert(src.view(), expected.view(), transform));
    Route route = [plan = make_plan(from, to, transform), source = src.data(), result = dst.data(),
                   parts] {
      for (int part = 0; part < parts; ++part)
        cli::require(plan.run_part(source, result, part, parts));
    };
    route();
    dst.require_equal(expected, "a plan in " + std::to_string(parts) + " parts");
    return route;
  }

  Route moved(const Layout& from, const Format& to, int parts = 1) {
    return planned(from, from.as(to), Transform::cast(), parts);
  }

  void add_tiny_plans() {
    const Layout image(dtype::u8, "HWC", {8, 8, 3});
    add("planned 8 x 8 x 3 normalise, HWC to CHW",
        planned(image, image.as("CHW", dtype::f32), imagenet), "the u8 move", moved(image, "CHW"));
    for (const int channels : {16, 256}) {
      const Layout weights(dtype::i8, "CW", {channels, 1024 / channels});
      scales_.emplace_back(static_cast<std::size_t>(channels), 0.05F);
      add("planned dequantise of 1,024 elements in " + std::to_string(channels) +
              " channels, CW to WC",
          planned(weights, weights.as("WC", dtype::f32), Transform::dequantise(scales_.back())),
          "the i8 move", moved(weights, "WC"));
    }
  }

  void add_one_shot_calls() {
    const auto* src = static_cast<float*>(tensor(Layout(dtype::f32, "NCHW", {1, 8, 4, 4})).data());
    Tensor& result = tensor(Layout(dtype::f32, "NHWC", {1, 4, 4, 8}));
    auto* dst = static_cast<float*>(result.data());
    const Route permuted = [=] { cli::require(permute(src, dst, 4, {1, 8, 4, 4}, {0, 2, 3, 1})); };
    permuted();
    const Tensor expected = result;
    const auto add_checked = [&](const std::string& name, const Route& route) {
      result.fill_randomly();
      route();
      result.require_equal(expected, name);
      add(name, route, "one-shot permute", permuted);
    };
    add_checked("one-shot convert of 1 x 8 x 4 x 4, making both views", [=] {
      cli::require(convert(view(src, "NCHW", {1, 8, 4, 4}), view(dst, "NHWC", {1, 4, 4, 8})));
    });
    add_checked("one-shot rearrange of the same", [=] {
      cli::require(rearrange(view(src, "NCHW", {1, 8, 4, 4}), view(dst, "NHWC", {1, 4, 4, 8}),
                             "n c h w -> n h w c"));
    });
    const ConstImage image{tensor(Layout(dtype::u8, "HWC", {8, 8, 3})).data(), 8, 8,
                           PixelFormat::bgr};
    const Packing packing{PixelFormat::rgb, imagenet};
    add(
        "one-shot pack of 8 x 8 x 3, normalised",
        [&, batch = tensor(Layout(dtype::f32, "CHW", {3, 8, 8})).view()] {
          cli::require(pack(image, batch, packing));
        },
        "one-shot permute", permuted);
  }

  void add_mirrors() {
    const Transform back = Transform::denormalise(0.45, 0.22, Units::zero_to_one);
    for (const int side : {224, 640}) {
      const auto add_mirror = [&](const std::string& name, const Layout& from, const Layout& to,
                                  const Transform& transform) {
        add("mirrored " + name + ", " + std::to_string(side) + " x " + std::to_string(side),
            planned(from.flip('W'), to, transform), "not mirrored", planned(from, to, transform));
      };
      const Layout pixels(dtype::u8, "HWC", {side, side, 3});
      add_mirror("normalise, HWC to CHW", pixels, pixels.as("CHW", dtype::f32), imagenet);
      add_mirror("normalise, HWC to HWC", pixels, pixels.as("HWC", dtype::f32), imagenet);
      add_mirror("normalise, CHW to f16 CHW", pixels.as("CHW"), pixels.as("CHW", dtype::f16),
                 imagenet);
      add_mirror("denormalise, CHW to HWC", pixels.as("CHW", dtype::f32), pixels, back);
    }
  }

  void add_padding_and_parts() {
    const auto narrowed = [&](int64_t channels, int parts) {
      const Layout from(dtype::f32, "NC", {4, channels});
      return planned(from, from.as("NC8c", dtype::f16), Transform::cast(), parts);
    };
    const Route plain = narrowed(1'000'000, 1);
    add("f32 (4, 1000001) NC to f16 NC8c", narrowed(1'000'001, 1), "(4, 1000000)", plain);
    add("the same in 256 parts", narrowed(1'000'001, 256), "(4, 1000000) in one", plain);
    const Layout blocked(dtype::f32, "AB31a37b", {2000, 2000});
    add("f32 2000 x 2000 AB31a37b to BA32a32b in 256 parts", moved(blocked, "BA32a32b", 256),
        "in one", moved(blocked, "BA32a32b"));
  }

  int rounds_;
  std::deque<Tensor> tensors_;
  std::deque<std::vector<float>> scales_;
  std::vector<Row> rows_{{"case", "time", "twin", "its time", "ratio"}};
};

}  // namespace

void report_overheads(int rounds) { Overheads(rounds).report(); }

}  // namespace restride::bench
