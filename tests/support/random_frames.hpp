// Draws frames of every kind, and whole calls of pack() with them.
#pragma once

#include <functional>
#include <restride/restride.hpp>

#include "support/buffer.hpp"

namespace restride::test {

enum class FrameKind { image, nv12, nv21, p010, android, yuv420p10, i420, yv12, yuyv, uyvy };

using Addresses = std::vector<const std::uint8_t*>;

// Random samples, with where each lies worked out without the library. No buffer is a byte longer
// than its samples need.
struct FrameModel {
  FrameModel(Random& random, FrameKind kind, ImageSize frame_size);

  // The frame, when its buffers are at these addresses.
  Frame at(const Addresses& addresses) const { return make(addresses); }
  Frame here() const;

  // A pixel's Y, U or V, without any unused bits.
  int sample(int plane, int64_t row, int64_t col) const;

  struct Place {
    std::size_t buffer;
    int64_t offset_bytes;
    int64_t row_step_bytes;
    int64_t col_step_bytes;
  };

  FrameKind kind;
  ImageSize size;
  DType pixel_type = dtype::u8;
  PixelFormat pixel_format = PixelFormat::rgb;
  std::vector<Place> places;
  std::vector<Bytes> buffers;
  std::function<Frame(const Addresses&)> make;

 private:
  void lay_out_image(Random& random);
  void lay_out_yuv(Random& random);
};

FrameKind random_yuv_kind(Random& random);

struct RandomPack {
  // No side of a frame or of the tensor is longer than `most_side`.
  RandomPack(Random& random, int64_t most_side);

  struct Row {
    std::size_t model;
    int64_t top;
    int64_t left;
    ImageSize box;
    int turns;
    bool is_mirrored;

    Frame cut_from(const Frame& whole) const;
  };

  // The same filter and choices, to another size.
  Resize stretch(ImageSize size) const;

  std::vector<FrameModel> models;
  std::vector<Row> rows;
  Filter filter;
  Alpha alpha;
  PassOrder order;
  Border::Kind border;
  Packing packing;
  Layout layout;
};

}  // namespace restride::test
