// What the command line asks of restride-images, checked, and with any preset applied.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/npy_layout.hpp"

namespace restride::images {

// The options as typed. An empty one was not given.
struct Request {
  std::vector<std::string> inputs;
  std::string output;
  std::string format = "NCHW";
  std::string dtype = "f32";
  std::string preset;
  std::string channels;
  std::string mean;
  std::string deviation;
  std::string resize;
  std::string short_side;
  std::string crop;
  std::string letterbox;
  std::string fill;
  std::string background;
  std::string filter;
  std::string alpha;
  std::string manifest;
  std::string shard;
  std::vector<std::string> sizes;
  int64_t max_pixels = 100'000'000;
  int bits = 0;
  int threads = 1;
  bool recursive = false;
  bool skip_bad = false;
  bool strict = false;
  bool palette_indices = false;
  bool sheet = false;
};

// How pixels relate to a tensor's values.
struct Colours {
  PixelFormat channels = PixelFormat::rgb;
  std::vector<double> mean{0};  // As fractions of a full pixel.
  std::vector<double> deviation{1};
};

// How an image gets the batch's size.
struct Sizing {
  std::optional<ImageSize> result;  // None if the images must all be of one size already.
  std::optional<Resize> resize;     // None if they keep their own size.
};

struct Shard {
  int64_t index = 0;
  int64_t count = 1;
};

// Fills in whatever the preset has and the user did not give.
Request with_preset(Request request);

// `channels` is the tensor's count, where a file already says it, and else 0.
Colours parse_colours(const Request& request, DType dtype, int64_t channels);
Sizing parse_sizing(const Request& request);
Shard parse_shard(const std::string& text);

// The names that --filter takes.
std::vector<std::string> filter_names();

// Throws a Failure about an image that has more pixels.
void check_pixel_limit(int64_t height, int64_t width, int64_t max_pixels);

// From 0 to 255, one for all channels or one for each.
std::vector<double> parse_fill(const Request& request, PixelFormat channels);
// The same for red, green and blue. It is empty if none was given.
std::vector<double> parse_background(const Request& request, PixelFormat channels);

// Between pixels of one dtype and a tensor of another. A float tensor holds (fraction - mean) /
// std, u16 holds 0 to 65535, i8 holds -128 to 127, and any other integer 0 to 255.
Transform pixels_to_tensor(const Colours& colours, DType pixels, DType tensor);
Transform tensor_to_pixels(const Colours& colours, DType tensor, DType pixels);

}  // namespace restride::images
