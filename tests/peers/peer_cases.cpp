#include "peers/peer_cases.hpp"

#include <cstdio>
#include <memory>
#include <opencv2/imgproc.hpp>

namespace restride::test {
namespace {

PixelFormat format_with(int channels) {
  return channels == 1 ? PixelFormat::grey : channels == 3 ? PixelFormat::rgb : PixelFormat::rgba;
}

std::string name_of(const char* peer, int index, Filter filter, ImageSize from, ImageSize to) {
  const auto text = [](ImageSize size) {
    return std::to_string(size.height) + " x " + std::to_string(size.width);
  };
  return peer + (" case " + std::to_string(index)) + ", filter " +
         std::to_string(static_cast<int>(filter)) + ", " + text(from) + " to " + text(to);
}

std::function<Frame(const std::uint8_t*)> image_of(ImageSize size, int channels, DType type) {
  return [=](const std::uint8_t* pixels) {
    return Frame({pixels, size.height, size.width, format_with(channels), 0, type});
  };
}

PeerCase read_pillow_case(std::FILE* pipe, int index) {
  int filter = 0, order = 0, is_float = 0, channels = 0, new_channels = 0;
  int height = 0, width = 0, new_height = 0, new_width = 0;
  if (std::fscanf(pipe, "%d %d %d %d %d %d %d %d %d%*c", &filter, &order, &is_float, &channels,
                  &new_channels, &height, &width, &new_height, &new_width) != 9)
    throw std::runtime_error("pillow_cases.py failed");
  const DType type = is_float != 0 ? dtype::f32 : dtype::u8;
  const auto read = [&](int samples) {
    Bytes bytes(static_cast<std::size_t>(samples * type.bytes));
    if (std::fread(bytes.data(), bytes.size(), 1, pipe) != 1)
      throw std::runtime_error("pillow_cases.py stopped early");
    return bytes;
  };
  Packing packing{format_with(new_channels)};
  packing.resize = Resize::stretch(static_cast<Filter>(filter)).with(static_cast<PassOrder>(order));
  return {name_of("Pillow's", index, static_cast<Filter>(filter), {height, width},
                  {new_height, new_width}),
          read(height * width * channels),
          image_of({height, width}, channels, type),
          packing,
          Layout(type, "HWC", {new_height, new_width, new_channels}),
          read(new_height * new_width * new_channels),
          is_float != 0 ? 1e-5 : 0};
}

Bytes bytes_of(const cv::Mat& image) {
  return {image.data, image.data + image.total() * image.elemSize()};
}

// Fills in a YUV source, and returns OpenCV's RGB for it.
cv::Mat make_yuv(Random& random, int height, int width, PeerCase& result) {
  struct Kind {
    Frame (*make)(int64_t, int64_t, Plane);
    int code;
    int channels;
  };
  const Kind kind = random.pick<Kind>({{Frame::nv12, cv::COLOR_YUV2RGB_NV12, 1},
                                       {Frame::nv21, cv::COLOR_YUV2RGB_NV21, 1},
                                       {Frame::i420, cv::COLOR_YUV2RGB_I420, 1},
                                       {Frame::yuyv, cv::COLOR_YUV2RGB_YUYV, 2},
                                       {Frame::uyvy, cv::COLOR_YUV2RGB_UYVY, 2}});
  cv::Mat yuv(kind.channels == 1 ? height * 3 / 2 : height, width, CV_8UC(kind.channels));
  random.fill(yuv.data, yuv.total() * yuv.elemSize());
  result.source = bytes_of(yuv);
  result.frame_at =
      [=, bytes = static_cast<int64_t>(result.source.size())](const std::uint8_t* samples) {
        return kind.make(height, width, {samples, bytes});
      };
  cv::Mat rgb;
  cv::cvtColor(yuv, rgb, kind.code);
  return rgb;
}

cv::Mat make_image(Random& random, int height, int width, DType type, PeerCase& result) {
  const int channels = random.pick({1, 3, 3, 4});
  cv::Mat pixels(height, width, type == dtype::u8 ? CV_8UC(channels) : CV_16UC(channels));
  random.fill(pixels.data, pixels.total() * pixels.elemSize());
  result.source = bytes_of(pixels);
  result.frame_at = image_of({height, width}, channels, type);
  if (channels == 3 && type == dtype::u8 && random.one_in(5))
    cv::cvtColor(pixels, pixels, cv::COLOR_RGB2GRAY);
  return pixels;
}

PeerCase make_opencv_case(int index) {
  Random random(static_cast<std::uint64_t>(index));
  const auto side = [&] {
    return static_cast<int>(random.between(1, random.pick({4, 60, 60, 150})));
  };
  const auto [filter, flag] =
      random.pick<std::pair<Filter, int>>({{Filter::opencv_linear, cv::INTER_LINEAR},
                                           {Filter::opencv_linear, cv::INTER_LINEAR},
                                           {Filter::opencv_nearest, cv::INTER_NEAREST},
                                           {Filter::opencv_cubic, cv::INTER_CUBIC}});
  const bool is_yuv = index % 3 == 0;
  const DType type = !is_yuv && random.one_in(8) ? dtype::u16 : dtype::u8;
  const int height = is_yuv ? (side() + 1) / 2 * 2 : side();
  const int width = is_yuv ? (side() + 1) / 2 * 2 : side();
  const bool is_close =
      filter == Filter::opencv_cubic || (filter == Filter::opencv_linear && type != dtype::u8);
  PeerCase result{"", {}, {}, {}, Layout(type, "C", {1}), {}, is_close ? 1.0 : 0.0};
  const cv::Mat pixels = is_yuv ? make_yuv(random, height, width, result)
                                : make_image(random, height, width, type, result);
  // OpenCV has a route of its own for halving.
  const cv::Size size = index % 30 == 0 ? pixels.size() / 2 : cv::Size{side(), side()};
  cv::Mat resized;
  cv::resize(pixels, resized, size, 0, 0, flag);
  result.name = name_of("OpenCV's", index, filter, {height, width}, {size.height, size.width});
  result.packing.pixel_format = format_with(resized.channels());
  result.packing.resize = Resize::stretch(filter);
  result.layout = Layout(type, "HWC", {size.height, size.width, resized.channels()});
  result.expected = bytes_of(resized);
  return result;
}

}  // namespace

testing::AssertionResult PeerCase::is_met_by(const Bytes& result) const {
  const auto numbers_of = [&](const Bytes& bytes) {
    std::vector<double> numbers(static_cast<std::size_t>(layout.element_count()));
    EXPECT_TRUE(convert(view(bytes.data(), layout),
                        view(numbers.data(), layout.as("HWC", dtype::f64)), Transform::cast())
                    .ok());
    return numbers;
  };
  const std::vector<double> ours = numbers_of(result);
  const std::vector<double> theirs = numbers_of(expected);
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (std::abs(ours[i] - theirs[i]) <= tolerance) continue;
    return testing::AssertionFailure()
           << name << ": sample " << i << " is " << ours[i] << ", not " << theirs[i];
  }
  return testing::AssertionSuccess();
}

std::vector<PeerCase> peer_cases(int count) {
  const std::string command = RESTRIDE_PILLOW_CASES " " + std::to_string(count);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  if (!pipe) throw std::runtime_error("cannot run " + command);
  std::vector<PeerCase> cases;
  for (int index = 0; index < count; ++index) {
    cases.push_back(read_pillow_case(pipe.get(), index));
    cases.push_back(make_opencv_case(index));
  }
  return cases;
}

}  // namespace restride::test
