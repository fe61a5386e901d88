// The definitions for restride/resize.hpp, and for the pack() of frames in restride/image.hpp.
#pragma once

#include "restride/detail/api/frame_request.hpp"
#include "restride/image.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

using Fit = decltype(Access::state(std::declval<Resize&>()).fit);

// `size` is null for the tensor's.
inline Resize make_resize(Fit fit, Filter filter, const ImageSize* size) {
  Resize resize;
  auto& state = Access::state(resize);
  state.fit = fit;
  state.filter = filter;
  state.has_size = size != nullptr;
  if (size != nullptr) state.size = *size;
  state.pack = pack_request;
  return resize;
}

inline Border make_border(Border::Kind kind) {
  Border border;
  Access::state(border).kind = kind;
  Access::state(border).pack = pack_request;
  return border;
}

}  // namespace RESTRIDE_ISA

RESTRIDE_API Status pack_frames(const Frame* frames, int64_t count, const View& batch,
                                const Packing& packing, const Executor* executor,
                                Mapping* mappings) {
  return pack_request({frames_of(frames, count), batch, packing, executor, mappings, {}});
}

RESTRIDE_API int64_t uploaded_bytes_of_frames(const Frame* frames, int64_t count) {
  return uploaded_bytes_if_valid(frames_of(frames, count));
}

}  // namespace detail

RESTRIDE_API Resize Resize::stretch(Filter filter) {
  return detail::make_resize(detail::Fit::stretch, filter, nullptr);
}

RESTRIDE_API Resize Resize::stretch(ImageSize size, Filter filter) {
  return detail::make_resize(detail::Fit::stretch, filter, &size);
}

RESTRIDE_API Resize Resize::letterbox(Filter filter) {
  return detail::make_resize(detail::Fit::letterbox, filter, nullptr);
}

RESTRIDE_API Resize Resize::letterbox(ImageSize room, Filter filter) {
  return detail::make_resize(detail::Fit::letterbox, filter, &room);
}

RESTRIDE_API Resize Resize::short_side(int64_t side, Filter filter) {
  const ImageSize square{side, side};
  return detail::make_resize(detail::Fit::cover, filter, &square);
}

RESTRIDE_API Resize Resize::cover(Filter filter) {
  return detail::make_resize(detail::Fit::cover, filter, nullptr);
}

RESTRIDE_API ImageSize letterbox_size(ImageSize image, ImageSize room, int64_t stride) {
  if (!detail::check_size("", image).ok() || !detail::check_size("", room).ok() || stride < 1)
    return {0, 0};
  const detail::DefaultFloatEnvironment environment;
  const auto [height, width] = detail::letterboxed(image, room);
  return {height + (room.height - height) % stride, width + (room.width - width) % stride};
}

RESTRIDE_API Border Border::edge() { return detail::make_border(Kind::edge); }
RESTRIDE_API Border Border::reflect() { return detail::make_border(Kind::reflect); }
RESTRIDE_API Border Border::wrap() { return detail::make_border(Kind::wrap); }

}  // namespace restride
