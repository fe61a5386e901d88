// An image that owns its memory.
#pragma once

#include <memory>
#include <restride/restride.hpp>

namespace restride::images {

// Grey, RGB or RGBA, with no gaps between its rows. It starts uninitialised.
class Pixels {
 public:
  Pixels(ImageSize size, int channels, DType type)
      : memory_(
            new char[static_cast<std::size_t>(size.height * size.width * channels * type.bytes)]),
        image_{memory_.get(),
               size.height,
               size.width,
               channels == 1   ? PixelFormat::grey
               : channels == 3 ? PixelFormat::rgb
                               : PixelFormat::rgba,
               size.width * channels * type.bytes,
               type} {}

  const Image& image() const { return image_; }
  ImageSize size() const { return {image_.height, image_.width}; }
  int channels() const { return channel_count(image_.pixel_format); }
  std::size_t bytes() const { return static_cast<std::size_t>(image_.height * image_.pitch_bytes); }
  char* row(int64_t index) const { return memory_.get() + index * image_.pitch_bytes; }

 private:
  std::unique_ptr<char[]> memory_;
  Image image_;
};

}  // namespace restride::images
