// Images to a model's input and back, each in one pass.
#pragma once

#include <iterator>

#include "restride/convert.hpp"
#include "restride/frame.hpp"
#include "restride/packing.hpp"

namespace restride {

/// Converts `count` images, which may differ in size and format, into the rows of a batch with axes
/// N, C, H and W. It does not allocate. On failure nothing has been written.
RESTRIDE_API Status pack(const ConstImage* images, int64_t count, const View& batch,
                         const Packing& packing = {});

RESTRIDE_API Status pack(const ConstImage* images, int64_t count, const View& batch,
                         const Packing& packing, const Executor& executor);

/// What pack() needs from its Stream to bring these images to a GPU. It needs none for images that
/// are there already.
RESTRIDE_API int64_t device_workspace_bytes(const ConstImage* images, int64_t count);

/// The way back: a tensor with axes C, H and W, or a crop of one, to an image of the same size.
/// `pixel_format` is the tensor's, and so is the order of the transform's constants.
RESTRIDE_API Status unpack(const ConstView& tensor, PixelFormat pixel_format, const Image& image,
                           const Transform& transform = Transform::cast(),
                           const Options& options = {});

RESTRIDE_API Status unpack(const ConstView& tensor, PixelFormat pixel_format, const Image& image,
                           const Transform& transform, const Executor& executor,
                           const Options& options = {});

namespace detail {

RESTRIDE_API Status pack_frames(const Frame* frames, int64_t count, const View& batch,
                                const Packing& packing, const Executor* executor,
                                Mapping* mappings);

RESTRIDE_API int64_t uploaded_bytes_of_frames(const Frame* frames, int64_t count);

template <class Container>
using ItemOf =
    std::remove_cv_t<std::remove_pointer_t<decltype(std::data(std::declval<const Container&>()))>>;

template <class Container, class Item = ItemOf<Container>>
using IfImages =
    std::enable_if_t<std::is_same_v<Item, Image> || std::is_same_v<Item, ConstImage>, int>;

// The overloads for frames are templates, so that a null pointer or a braced list means images.
template <class T>
using IfFrame = std::enable_if_t<std::is_same_v<T, Frame>, int>;

inline namespace RESTRIDE_ISA {

inline const ConstImage* as_const_images(const ConstImage* images) { return images; }

// The library reads these as bytes, so it does not matter that they are of the other type.
inline const ConstImage* as_const_images(const Image* images) {
  static_assert(sizeof(Image) == sizeof(ConstImage));
  return reinterpret_cast<const ConstImage*>(images);
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

inline namespace RESTRIDE_ISA {

/// An image whose dtype comes from the pointer.
template <class T>
constexpr auto image(T* data, int64_t height, int64_t width, PixelFormat format,
                     int64_t pitch_bytes = 0) {
  static_assert(dtype_of<T> != dtype::u32 && dtype_of<T> != dtype::i32,
                "the pointer is to one channel: cast a bitmap of packed pixels to uint8_t*");
  return std::conditional_t<std::is_const_v<T>, ConstImage, Image>{
      data, height, width, format, pitch_bytes, dtype_of<T>};
}

/// Converts one image into a tensor with axes C, H and W.
inline Status pack(const ConstImage& image, const View& tensor, const Packing& packing = {}) {
  return pack(&image, 1, tensor, packing);
}

inline Status pack(const ConstImage& image, const View& tensor, const Packing& packing,
                   const Executor& executor) {
  return pack(&image, 1, tensor, packing, executor);
}

/// Converts a std::vector or an array of Image or ConstImage into the rows of a batch.
template <class Images, detail::IfImages<Images> = 0>
Status pack(const Images& images, const View& batch, const Packing& packing = {}) {
  return pack(detail::as_const_images(std::data(images)), static_cast<int64_t>(std::size(images)),
              batch, packing);
}

template <class Images, detail::IfImages<Images> = 0>
Status pack(const Images& images, const View& batch, const Packing& packing,
            const Executor& executor) {
  return pack(detail::as_const_images(std::data(images)), static_cast<int64_t>(std::size(images)),
              batch, packing, executor);
}

/// Converts `count` frames into the rows of a batch. They may be boxes of one frame. `mappings` is
/// null, or has room for an entry for each.
template <class F, detail::IfFrame<F> = 0>
Status pack(const F* frames, int64_t count, const View& batch, const Packing& packing = {},
            Mapping* mappings = nullptr) {
  return detail::pack_frames(frames, count, batch, packing, nullptr, mappings);
}

template <class F, detail::IfFrame<F> = 0>
Status pack(const F* frames, int64_t count, const View& batch, const Packing& packing,
            const Executor& executor, Mapping* mappings = nullptr) {
  return detail::pack_frames(frames, count, batch, packing, &executor, mappings);
}

template <class F, detail::IfFrame<F> = 0>
Status pack(const F& frame, const View& tensor, const Packing& packing = {},
            Mapping* mapping = nullptr) {
  return pack(&frame, 1, tensor, packing, mapping);
}

template <class F, detail::IfFrame<F> = 0>
Status pack(const F& frame, const View& tensor, const Packing& packing, const Executor& executor,
            Mapping* mapping = nullptr) {
  return pack(&frame, 1, tensor, packing, executor, mapping);
}

/// For a std::vector or an array of Frame.
template <class Frames, detail::IfFrame<detail::ItemOf<Frames>> = 0>
Status pack(const Frames& frames, const View& batch, const Packing& packing = {},
            Mapping* mappings = nullptr) {
  return pack(std::data(frames), static_cast<int64_t>(std::size(frames)), batch, packing, mappings);
}

template <class Frames, detail::IfFrame<detail::ItemOf<Frames>> = 0>
Status pack(const Frames& frames, const View& batch, const Packing& packing,
            const Executor& executor, Mapping* mappings = nullptr) {
  return pack(std::data(frames), static_cast<int64_t>(std::size(frames)), batch, packing, executor,
              mappings);
}

/// Neighbours in the list that are boxes of one frame share one copy of it.
template <class F, detail::IfFrame<F> = 0>
int64_t device_workspace_bytes(const F* frames, int64_t count) {
  return detail::uploaded_bytes_of_frames(frames, count);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride

#ifndef RESTRIDE_COMPILED
#include "restride/detail/api/frames.hpp"
#include "restride/detail/api/image.hpp"
#endif
