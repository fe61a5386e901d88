#include "settings.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"

namespace restride::images {
namespace {

using cli::UsageError;

constexpr int64_t max_side = 1 << 16;

const std::map<std::string, Filter> filters = {{"pillow-bilinear", Filter::pillow_bilinear},
                                               {"pillow-bicubic", Filter::pillow_bicubic},
                                               {"pillow-lanczos", Filter::pillow_lanczos},
                                               {"pillow-box", Filter::pillow_box},
                                               {"pillow-nearest", Filter::pillow_nearest},
                                               {"opencv-linear", Filter::opencv_linear},
                                               {"opencv-nearest", Filter::opencv_nearest},
                                               {"opencv-cubic", Filter::opencv_cubic},
                                               // Shorter names for the commonest.
                                               {"smooth", Filter::pillow_bilinear},
                                               {"smooth-cubic", Filter::pillow_bicubic},
                                               {"nearest", Filter::pillow_nearest},
                                               {"linear", Filter::opencv_linear},
                                               {"cubic", Filter::opencv_cubic}};

std::vector<double> parse_numbers(const std::string& option, const std::string& text,
                                  PixelFormat channels, double low, double high) {
  std::vector<double> numbers;
  for (const std::string& item : cli::split_list(text)) {
    std::istringstream digits(item);
    double number = 0;
    if (!(digits >> number) || !(digits >> std::ws).eof() || number < low || number > high) {
      std::ostringstream message;
      message << option << ": \"" << item << "\" is not a number from " << low << " to " << high
              << (high == 1 ? "; give it as a fraction of a full pixel" : "");
      throw UsageError(message.str());
    }
    numbers.push_back(number);
  }
  if (numbers.size() != 1 && static_cast<int>(numbers.size()) != channel_count(channels)) {
    throw UsageError(option + " has " + std::to_string(numbers.size()) + " values, for " +
                     std::to_string(channel_count(channels)) + " channels");
  }
  return numbers;
}

// "224", or "480x640" with the height first.
std::optional<ImageSize> parse_size(const std::string& option, const std::string& text) {
  if (text.empty()) return {};
  const cli::Shape sides = cli::parse_integers(option, text);
  const auto is_side = [](int64_t side) { return side >= 1 && side <= max_side; };
  if (sides.empty() || sides.size() > 2 || !is_side(sides.front()) || !is_side(sides.back())) {
    throw UsageError(option + " takes N or HxW, each from 1 to " + std::to_string(max_side));
  }
  return ImageSize{sides.front(), sides.back()};
}

// The values that an integer tensor has for black, and from there to white.
std::pair<double, double> integer_range(DType type) {
  return {type == dtype::i8 ? -128 : 0, type == dtype::u16 ? 65535 : 255};
}

}  // namespace

Request with_preset(Request request) {
  const auto unless_given = [](std::string& option, const char* value) {
    option = option.empty() ? value : option;
  };
  if (request.palette_indices) {
    // A blend of two classes' numbers is a third class.
    unless_given(request.filter, "nearest");
    unless_given(request.channels, "grey");
  }
  const bool stretches = !request.resize.empty();
  const bool imagenet = request.preset == "imagenet";
  if (imagenet || request.preset == "clip") {
    const bool uses_constants = request.mean.empty() || request.deviation.empty();
    if (uses_constants && !request.channels.empty() && request.channels != "rgb") {
      throw UsageError("the constants of --preset " + request.preset + " are for --channels rgb");
    }
    unless_given(request.mean, imagenet ? "0.485,0.456,0.406" : "0.48145466,0.4578275,0.40821073");
    unless_given(request.deviation,
                 imagenet ? "0.229,0.224,0.225" : "0.26862954,0.26130258,0.27577711");
    unless_given(request.filter, imagenet ? "smooth" : "smooth-cubic");
    if (stretches || !request.letterbox.empty()) return request;
    // Another crop keeps the preset's proportion to the short side.
    unless_given(request.crop, "224");
    const ImageSize crop = *parse_size("--crop", request.crop);
    unless_given(
        request.short_side,
        std::to_string(std::max(crop.height, crop.width) * (imagenet ? 256 : 224) / 224).c_str());
  } else if (request.preset == "yolo") {
    unless_given(request.fill, "114");
    unless_given(request.filter, "linear");
    if (!stretches && request.short_side.empty() && request.crop.empty())
      unless_given(request.letterbox, "640");
  }
  return request;
}

Colours parse_colours(const Request& request, DType dtype, int64_t channels) {
  static const std::map<std::string, PixelFormat> formats = {
      {"rgb", PixelFormat::rgb},   {"bgr", PixelFormat::bgr},   {"rgba", PixelFormat::rgba},
      {"bgra", PixelFormat::bgra}, {"argb", PixelFormat::argb}, {"grey", PixelFormat::grey},
      {"gray", PixelFormat::grey}};
  if (!dtype::is_real(dtype) || dtype == dtype::boolean) {
    throw UsageError(std::string("pixels cannot be of dtype ") + dtype::name(dtype));
  }
  Colours colours;
  colours.channels = formats.at(!request.channels.empty() ? request.channels
                                : channels == 1           ? "grey"
                                : channels == 4           ? "rgba"
                                                          : "rgb");
  if (channels != 0 && channels != channel_count(colours.channels)) {
    throw cli::Failure(
        "as " + request.format + " the tensor has " + std::to_string(channels) + " channels, not " +
        (request.channels.empty() ? "1, 3 or 4; is --from right? A blocked one needs --size C=3"
                                  : "those of " + request.channels));
  }
  if (dtype::is_integer(dtype) && (!request.mean.empty() || !request.deviation.empty())) {
    throw UsageError(std::string(request.preset.empty() ? "a" : "the preset's") +
                     " mean and standard deviation need a float dtype");
  }
  if (!request.mean.empty())
    colours.mean = parse_numbers("--mean", request.mean, colours.channels, -1, 1);
  if (!request.deviation.empty())
    colours.deviation = parse_numbers("--std", request.deviation, colours.channels, 1e-6, 1e6);
  return colours;
}

Sizing parse_sizing(const Request& request) {
  const std::optional<ImageSize> stretch = parse_size("--resize", request.resize);
  const std::optional<ImageSize> short_side = parse_size("--short-side", request.short_side);
  const std::optional<ImageSize> crop = parse_size("--crop", request.crop);
  const std::optional<ImageSize> letterbox = parse_size("--letterbox", request.letterbox);
  if (letterbox && (stretch || short_side || crop))
    throw UsageError("--letterbox cannot be combined with --resize, --short-side or --crop");
  if (short_side && (stretch || !crop))
    throw UsageError("--short-side needs --crop, and cannot be combined with --resize");

  Sizing sizing{crop ? crop : letterbox ? letterbox : stretch, {}};
  if (sizing.result && sizing.result->height * sizing.result->width > request.max_pixels) {
    throw UsageError("that size is over the limit of " + std::to_string(request.max_pixels) +
                     " pixels; see --max-pixels");
  }
  const Filter filter = filters.at(request.filter.empty() ? "smooth" : request.filter);
  if (stretch) sizing.resize = Resize::stretch(*stretch, filter);
  if (short_side) sizing.resize = Resize::short_side(short_side->height, filter);
  if (letterbox) sizing.resize = Resize::letterbox(filter);
  if (sizing.resize && !request.alpha.empty())
    sizing.resize = sizing.resize->with(request.alpha == "independent" ? Alpha::independent
                                                                       : Alpha::premultiplied);
  return sizing;
}

std::vector<std::string> filter_names() {
  std::vector<std::string> names;
  names.reserve(filters.size());
  for (const auto& named : filters) names.push_back(named.first);
  return names;
}

void check_pixel_limit(int64_t height, int64_t width, int64_t max_pixels) {
  if (width == 0 || height <= max_pixels / width) return;
  throw cli::Failure("it has " + std::to_string(height) + " x " + std::to_string(width) +
                     " pixels, over the limit of " + std::to_string(max_pixels) +
                     "; see --max-pixels");
}

Shard parse_shard(const std::string& text) {
  if (text.empty()) return {};
  std::string list = text;
  std::replace(list.begin(), list.end(), '/', ',');
  const cli::Shape numbers = cli::parse_integers("--shard", list);
  if (numbers.size() != 2 || numbers[0] < 0 || numbers[0] >= numbers[1] || numbers[1] > INT32_MAX) {
    throw UsageError("--shard " + text + ": expected I/N, with I from 0 to N - 1");
  }
  return {numbers[0], numbers[1]};
}

std::vector<double> parse_fill(const Request& request, PixelFormat channels) {
  return parse_numbers("--fill", request.fill.empty() ? "0" : request.fill, channels, 0, 255);
}

std::vector<double> parse_background(const Request& request, PixelFormat channels) {
  if (request.background.empty()) return {};
  if (channel_count(channels) == 4)
    throw UsageError("--background cannot be combined with --channels that keep the alpha");
  return parse_numbers("--background", request.background, PixelFormat::rgb, 0, 255);
}

Transform pixels_to_tensor(const Colours& colours, DType pixels, DType tensor) {
  if (!dtype::is_integer(tensor))
    return Transform::normalise(colours.mean, colours.deviation, Units::zero_to_one).exact();
  const auto [black, range] = integer_range(tensor);
  return Transform::quantise(dtype::full_scale(pixels) / range, black);
}

Transform tensor_to_pixels(const Colours& colours, DType tensor, DType pixels) {
  if (!dtype::is_integer(tensor))
    return Transform::denormalise(colours.mean, colours.deviation, Units::zero_to_one);
  const auto [black, range] = integer_range(tensor);
  return Transform::dequantise(dtype::full_scale(pixels) / range, black);
}

}  // namespace restride::images
