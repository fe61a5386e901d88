#include "support/random_frames.hpp"

namespace restride::test {
namespace {

int64_t halved(int64_t side) { return (side + 1) / 2; }
int64_t rounded_to_16(int64_t bytes) { return (bytes + 15) / 16 * 16; }

PixelFormat random_format(Random& random) {
  return random.pick({PixelFormat::rgb, PixelFormat::bgr, PixelFormat::rgba, PixelFormat::bgra,
                      PixelFormat::argb, PixelFormat::grey});
}

Transform random_transform(Random& random, DType to) {
  if (dtype::is_integer(to)) return Transform::quantise(random.pick({1.0, 2.5, 0.01}), 3);
  const Transform normalise = Transform::normalise(0.45, 0.23, Units::zero_to_one);
  return random.pick({Transform::cast(), normalise, normalise.exact(),
                      normalise.then(Transform::affine(1, 3)).exact()});
}

}  // namespace

FrameModel::FrameModel(Random& random, FrameKind frame_kind, ImageSize frame_size)
    : kind(frame_kind), size(frame_size) {
  kind == FrameKind::image ? lay_out_image(random) : lay_out_yuv(random);
}

void FrameModel::lay_out_image(Random& random) {
  pixel_format = random_format(random);
  pixel_type = random.pick({dtype::u8, dtype::u8, dtype::u8, dtype::u8, dtype::u16, dtype::f32});
  const int64_t pixel_bytes = channel_count(pixel_format) * pixel_type.bytes;
  const int64_t pitch = size.width * pixel_bytes + random.pick({0, 0, 5}) * pixel_type.bytes;
  Bytes& memory = buffers.emplace_back((size.height - 1) * pitch + size.width * pixel_bytes);
  random.fill(memory.data(), memory.size());
  for (std::size_t i = 0; pixel_type == dtype::f32 && i < memory.size(); i += 4) {
    const float value = static_cast<float>(memory[i]) / 255;
    std::memcpy(&memory[i], &value, 4);
  }
  const bool is_bottom_up = random.one_in(4);
  const Place place{0, is_bottom_up ? (size.height - 1) * pitch : 0, is_bottom_up ? -pitch : pitch,
                    pixel_bytes};
  places = {place};
  make = [place, whole = size, format = pixel_format, type = pixel_type](const Addresses& at) {
    return Frame({at[0] + place.offset_bytes, whole.height, whole.width, format,
                  place.row_step_bytes, type});
  };
}

void FrameModel::lay_out_yuv(Random& random) {
  const int64_t height = size.height;
  const int64_t width = size.width;
  const int64_t bytes = kind == FrameKind::p010 || kind == FrameKind::yuv420p10 ? 2 : 1;
  const bool is_interleaved = kind == FrameKind::yuyv || kind == FrameKind::uyvy;
  const int64_t gap = random.pick({0, 0, 6, 70});
  const int64_t pitch = 2 * halved(width) * (is_interleaved ? 2 : bytes) + gap;
  const bool is_in_one = random.one_in(2);
  const auto own_plane = [&](std::size_t buffer, int64_t samples) {
    const int64_t step = bytes * random.pick({1, 1, 2, 2, 3, 5});
    return Place{buffer, 0, samples * step + gap, step};
  };
  if (is_interleaved) {
    const int64_t y = kind == FrameKind::yuyv ? 0 : 1;
    places = {{0, y, pitch, 2}, {0, 1 - y, pitch, 4}, {0, 3 - y, pitch, 4}};
  } else if (kind == FrameKind::i420 || kind == FrameKind::yv12) {
    const int64_t half = kind == FrameKind::i420 ? pitch / 2 : rounded_to_16(pitch / 2);
    places = {{0, 0, pitch, 1},
              {0, height * pitch, half, 1},
              {0, height * pitch + halved(height) * half, half, 1}};
  } else if (kind == FrameKind::android || kind == FrameKind::yuv420p10) {
    places = {own_plane(0, width), own_plane(1, halved(width)), own_plane(2, halved(width))};
  } else {
    const Place u{is_in_one ? 0U : 1U, is_in_one ? height * pitch : 0, pitch, 2 * bytes};
    places = {{0, 0, pitch, bytes}, u, {u.buffer, u.offset_bytes + bytes, pitch, 2 * bytes}};
  }
  if (kind == FrameKind::nv21 || kind == FrameKind::yv12) std::swap(places[1], places[2]);
  pixel_type = bytes == 2 ? dtype::u16 : dtype::u8;

  std::vector<Plane> planes(3);
  for (std::size_t i = 0; i < 3; ++i) {
    const Place& place = places[i];
    const int64_t rows = i == 0 || is_interleaved ? height : halved(height);
    Plane& plane = planes[place.buffer];
    if (plane.size_bytes == 0) plane = {nullptr, 0, place.row_step_bytes, place.col_step_bytes};
    plane.size_bytes =
        std::max(plane.size_bytes,
                 place.offset_bytes + (rows - 1) * place.row_step_bytes +
                     ((i == 0 ? width : halved(width)) - 1) * place.col_step_bytes + bytes);
  }
  for (const Plane& plane : planes) {
    if (plane.size_bytes == 0) continue;
    Bytes& memory = buffers.emplace_back(plane.size_bytes);
    random.fill(memory.data(), memory.size());
  }

  const YuvMatrix matrix = random.pick({YuvMatrix::bt601, YuvMatrix::bt601, YuvMatrix::bt709});
  make = [=, of = kind](const Addresses& at) {
    std::vector<Plane> p = planes;
    for (std::size_t i = 0; i < at.size(); ++i) p[i].data = at[i];
    const auto whole = [&] {
      switch (of) {
        case FrameKind::nv12:
          return is_in_one ? Frame::nv12(height, width, p[0])
                           : Frame::nv12(height, width, p[0], p[1]);
        case FrameKind::nv21:
          return is_in_one ? Frame::nv21(height, width, p[0])
                           : Frame::nv21(height, width, p[0], p[1]);
        case FrameKind::p010:
          return is_in_one ? Frame::p010(height, width, p[0])
                           : Frame::p010(height, width, p[0], p[1]);
        case FrameKind::android: return Frame::yuv420(height, width, p[0], p[1], p[2]);
        case FrameKind::yuv420p10: return Frame::yuv420p10(height, width, p[0], p[1], p[2]);
        case FrameKind::i420: return Frame::i420(height, width, p[0]);
        case FrameKind::yv12: return Frame::yv12(height, width, p[0]);
        case FrameKind::yuyv: return Frame::yuyv(height, width, p[0]);
        default: return Frame::uyvy(height, width, p[0]);
      }
    };
    return whole().colours(matrix, YuvRange::limited);
  };
}

Frame FrameModel::here() const {
  Addresses addresses;
  for (const Bytes& buffer : buffers) addresses.push_back(buffer.data());
  return at(addresses);
}

int FrameModel::sample(int plane, int64_t row, int64_t col) const {
  const Place& place = places[static_cast<std::size_t>(plane)];
  const bool halves_rows = plane != 0 && kind != FrameKind::yuyv && kind != FrameKind::uyvy;
  const std::uint8_t* const at = buffers[place.buffer].data() + place.offset_bytes +
                                 (halves_rows ? row / 2 : row) * place.row_step_bytes +
                                 (plane != 0 ? col / 2 : col) * place.col_step_bytes;
  if (pixel_type == dtype::u8) return *at;
  std::uint16_t wide = 0;
  std::memcpy(&wide, at, 2);
  return kind == FrameKind::p010 ? wide >> 6 : wide % 1024;
}

FrameKind random_yuv_kind(Random& random) {
  return static_cast<FrameKind>(random.between(1, static_cast<int>(FrameKind::uyvy)));
}

Frame RandomPack::Row::cut_from(const Frame& whole) const {
  const Frame turned = whole.box(top, left, box.height, box.width).turned(turns);
  return is_mirrored ? turned.mirrored() : turned;
}

Resize RandomPack::stretch(ImageSize size) const {
  return Resize::stretch(size, filter).with(alpha).with(order);
}

RandomPack::RandomPack(Random& random, int64_t most_side)
    : filter(random.one_in(4) ? Filter::opencv_linear : static_cast<Filter>(random.between(0, 7))),
      alpha(static_cast<Alpha>(random.between(0, 2))),
      order(static_cast<PassOrder>(random.between(0, 1))),
      border(static_cast<Border::Kind>(random.between(0, 4))),
      layout(dtype::u8, "N", {1}) {
  const auto side = [&] { return random.between(1, random.one_in(6) ? 4 : most_side); };
  for (int64_t count = random.between(1, 3); count > 0; --count) {
    if (models.empty() || random.one_in(2)) {
      const FrameKind kind = random.one_in(2) ? FrameKind::image : random_yuv_kind(random);
      models.emplace_back(random, kind, ImageSize{side(), side()});
    }
    const ImageSize whole = models.back().size;
    const ImageSize box = random.one_in(2) ? whole
                                           : ImageSize{random.between(1, whole.height),
                                                       random.between(1, whole.width)};
    rows.push_back({models.size() - 1, random.between(0, whole.height - box.height),
                    random.between(0, whole.width - box.width), box,
                    random.pick({0, 0, 0, 1, 2, -1}), random.one_in(3)});
  }

  const ImageSize tensor{side(), side()};
  const DType type =
      random.pick({dtype::f32, dtype::f32, dtype::f16, dtype::u8, dtype::i8, dtype::f64});
  packing = {random_format(random), random_transform(random, type), Placement::centre(),
             random.between(0, 120)};
  if (random.one_in(5))
    packing.placement =
        Placement::at(random.between(0, tensor.height - 1), random.between(0, tensor.width - 1));
  packing.resize =
      random
          .pick({Resize::stretch(filter), Resize::stretch({side(), side()}, filter),
                 Resize::letterbox(filter), Resize::letterbox(filter).never_enlarging(),
                 Resize::short_side(side(), filter), Resize::cover(filter)})
          .with(alpha)
          .with(order);
  const Border borders[] = {Border(), Border::value(-7), Border::edge(), Border::reflect(),
                            Border::wrap()};
  packing.border = borders[static_cast<int>(border)];
  packing.options.padding = random.pick({Padding::zero(), Padding::keep(), Padding::value(9)});
  layout = Layout(type, "NCHW",
                  {rows.size(), channel_count(packing.pixel_format), tensor.height, tensor.width})
               .as(random.pick({"NCHW", "NCHW", "NHWC", "NCHW8c", "CHWN", "NHWC5h7w", "NCHW2n"}));
}

}  // namespace restride::test
