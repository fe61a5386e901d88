// What pack() means, on any device: where each picture lies, and what its border and alpha are.
//
// A picture is an ordinary conversion into a crop of the batch. Its border is one pixel, which is
// transformed once and then only repeated, by moves into the four strips around the picture.
#pragma once

#include <cstring>

#include "restride/detail/element/scalar.hpp"
#include "restride/detail/lower/lower.hpp"
#include "restride/packing.hpp"

namespace restride::detail {

// What a pack() writes, whatever it reads.
struct Target {
  const Geometry& to;
  const Fill& padding;
  const Packing& packing;
};

// The arguments of a pack() of images that has been checked.
struct Batch : Target {
  // By its bytes, since the caller's array may be one of Image.
  RESTRIDE_PER_ISA static ConstImage image_at(const ConstImage* list, int64_t index) {
    ConstImage result{};
    std::memcpy(static_cast<void*>(&result), list + index, sizeof result);
    return result;
  }

  RESTRIDE_PER_ISA ConstImage image(int64_t index) const { return image_at(images, index); }

  const ConstImage* images;
  int64_t count;
};

struct Corner {
  int64_t top;
  int64_t left;
};

// A conversion with the pointer that it reads from. It writes to the batch.
struct BatchPiece {
  Conversion conversion;
  const void* src;
};

inline namespace RESTRIDE_ISA {

inline int64_t extent_of(const Target& batch, char axis) {
  return axis_or_constant(batch.to, axis).extent;
}

inline int64_t pixel_bytes_of(const ConstImage& image) {
  return saturating_product(channel_count(image.pixel_format), greater(image.dtype.bytes, 0));
}

inline int64_t row_bytes_of(const ConstImage& image) {
  return saturating_product(greater(image.width, 0), pixel_bytes_of(image));
}

inline int64_t pitch_of(const ConstImage& image) {
  return image.pitch_bytes != 0 ? image.pitch_bytes : row_bytes_of(image);
}

// An image from the CPU arrives in a GPU's workspace without its pitch, at an aligned address.
inline int64_t uploaded_bytes(const ConstImage& image) {
  if (image.device != Device::cpu()) return 0;
  return round_up(saturating_product(greater(image.height, 0), row_bytes_of(image)), 256);
}

inline Corner corner_of(const Batch& batch, const ConstImage& image) {
  const Placement& placement = batch.packing.placement;
  if (placement.kind == Placement::Kind::same_size) return {0, 0};
  if (placement.kind == Placement::Kind::at) return {placement.top, placement.left};
  return {greater(extent_of(batch, 'H') - image.height, 0) / 2,
          greater(extent_of(batch, 'W') - image.width, 0) / 2};
}

// A part takes whole images where that comes out about even, and else a share of each. This calls
// `visit(index, share)` for each image that it has a hand in.
template <class Visit>
void for_each_image_of(Part part, int64_t count, Visit visit) {
  constexpr int64_t enough_images_each = 8;
  const bool whole_images = count % part.count == 0 || count >= enough_images_each * part.count;
  const Interval images = share_of(count, whole_images ? part : whole_run);
  for (int64_t i = images.begin; i < images.begin + images.count; ++i)
    visit(i, whole_images ? whole_run : part);
}

// For pixels of this format. Its constants are in the tensor's order, whatever its kind.
inline Transform transform_from(PixelFormat format, const Packing& packing) {
  Transform transform = packing.transform.channels(format, packing.pixel_format);
  describe_source(Access::state(transform), false);
  return transform;
}

RESTRIDE_NOINLINE inline Recipe recipe_from(PixelFormat format, DType type, const Target& batch) {
  const Transform transform = transform_from(format, batch.packing);
  Recipe recipe(Access::state(transform), type, batch.to.dtype);
  finish_recipe(recipe, channel_count(format), extent_of(batch, 'C'));
  return recipe;
}

// For pixels that already have the tensor's channels, as the border does.
inline Recipe recipe_in_tensor_order(DType type, const Target& batch) {
  return recipe_from(batch.packing.pixel_format, type, batch);
}

// `recipe` is in the tensor's order.
inline ElementBits border_element(const Target& batch, const Recipe& recipe, int channel) {
  const auto& border = Access::state(batch.packing.border);
  if (border.kind == Border::Kind::value)
    return encode(recipe.to, border.values[channel], 0, recipe.spec.saturates);
  return transformed_element(recipe, channel, batch.packing.fill[channel]);
}

// Only this channel of the tensor can be one that a picture lacks.
inline bool is_alpha(const Target& batch, int channel) {
  return channel_letters(batch.packing.pixel_format)[to_size(channel)] == 'A';
}

// The padding after a pixel's last channel that is written with the pixel.
inline Tail tail_of(const Target& batch) { return tail_of_converted(batch.to, batch.padding, 'C'); }

// Rows and columns of the batch.
struct Rectangle {
  Interval rows;
  Interval cols;
};

// What an image is meant to cover.
inline Rectangle area_of(const Batch& batch, const ConstImage& image) {
  if (batch.packing.placement.kind == Placement::Kind::same_size)
    return {{0, extent_of(batch, 'H')}, {0, extent_of(batch, 'W')}};
  const auto [top, left] = corner_of(batch, image);
  return {{top, image.height}, {left, image.width}};
}

// An axis that the batch lacks has extent 1, and is covered whole or not at all.
inline void crop_to(const Rectangle& area, int64_t index, Geometry& batch) {
  const auto crop_along = [&](char name, Interval kept) {
    const int axis = find_axis(batch, name);
    if (axis >= 0 && kept.count != batch.axes[axis].extent)
      crop_axis(batch.axes[axis], kept.begin, kept.begin + kept.count, batch.offset_bytes);
  };
  crop_along('N', {index, 1});
  crop_along('H', area.rows);
  crop_along('W', area.cols);
}

inline void set_pixels(DType type, int64_t channels, const Axis& rows, const Axis& cols,
                       Geometry& pixels) {
  pixels.dtype = type;
  pixels.offset_bytes = pixels.size_bytes = 0;
  pixels.axes.push_back(rows);
  pixels.axes.push_back(cols);
  pixels.axes.push_back(plain_axis('C', channels, type.bytes));
}

inline bool lower_picture(const Batch& batch, int64_t index, const Rectangle& area,
                          Sink<BatchPiece> sink) {
  const ConstImage image = batch.image(index);
  Geometry from;
  set_pixels(image.dtype, channel_count(image.pixel_format),
             plain_axis('H', image.height, image.height > 1 ? pitch_of(image) : 0),
             plain_axis('W', image.width, pixel_bytes_of(image)), from);
  Geometry to = batch.to;
  crop_to(area, index, to);
  const Recipe recipe = recipe_from(image.pixel_format, image.dtype, batch);
  return sink({{from, to, batch.padding, only_moves(recipe) ? nullptr : &recipe}, image.data});
}

// The strips of one image's border, as moves from a short row of its pixels.
class BorderStrips {
 public:
  BorderStrips(const Target& batch, int64_t index, DType pixel_type)
      : batch_(batch), index_(index) {
    const Recipe recipe = recipe_in_tensor_order(pixel_type, batch);
    const int64_t element_bytes = batch.to.dtype.bytes;
    for (int channel = 0; channel < extent_of(batch, 'C'); ++channel) {
      write_bits(row_ + channel * element_bytes, element_bytes,
                 border_element(batch, recipe, channel));
    }
    for (int64_t i = 1; i < row_pixels; ++i)
      std::memcpy(row_ + i * pixel_bytes(), row_, to_size(pixel_bytes()));
  }

  bool lower_strip(const Rectangle& area, Sink<BatchPiece> sink) const {
    if (area.rows.count == 0 || area.cols.count == 0) return true;
    Geometry from;
    set_pixels(batch_.to.dtype, extent_of(batch_, 'C'), plain_axis('H', area.rows.count, 0),
               repeating_cols(area.cols.count), from);
    Geometry to = batch_.to;
    crop_to(area, index_, to);
    return sink({{from, to, batch_.padding, nullptr}, row_});
  }

 private:
  static constexpr int64_t row_pixels = 32;

  int64_t pixel_bytes() const { return extent_of(batch_, 'C') * batch_.to.dtype.bytes; }

  // A plane gets one value over and over. Interleaved pixels are copied a whole row_ at a time.
  Axis repeating_cols(int64_t count) const {
    Axis cols = plain_axis('W', count, 0);
    if (axis_or_constant(batch_.to, 'W').digits[0].stride_bytes == pixel_bytes())
      cols.digits = {{{row_pixels, pixel_bytes()}, {divide_up(count, row_pixels), 0}}, 2};
    return cols;
  }

  const Target& batch_;
  int64_t index_;
  Byte row_[row_pixels * max_pixel_channels * sizeof(ElementBits)];
};

// Hands `sink` the moves that write one row of the batch outside its picture, padding included.
RESTRIDE_NOINLINE inline bool lower_border(const Target& batch, int64_t index, DType pixel_type,
                                           const Rectangle& picture, Sink<BatchPiece> sink) {
  const auto [rows, cols] = picture;
  const int64_t height = extent_of(batch, 'H');
  const int64_t width = extent_of(batch, 'W');
  if (rows.count == height && cols.count == width) return true;

  const BorderStrips border(batch, index, pixel_type);
  const int64_t bottom = rows.begin + rows.count;
  const int64_t right = cols.begin + cols.count;
  return border.lower_strip({{0, rows.begin}, {0, width}}, sink) &&
         border.lower_strip({rows, {0, cols.begin}}, sink) &&
         border.lower_strip({rows, {right, width - right}}, sink) &&
         border.lower_strip({{bottom, height - bottom}, {0, width}}, sink);
}

// Hands `sink` conversions that together write one image's row of the batch, padding included.
inline bool lower(const Batch& batch, int64_t index, Sink<BatchPiece> sink) {
  const ConstImage image = batch.image(index);
  const Rectangle area = area_of(batch, image);
  if (image.height != 0 && image.width != 0 && !lower_picture(batch, index, area, sink))
    return false;
  return lower_border(batch, index, image.dtype, area, sink);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
