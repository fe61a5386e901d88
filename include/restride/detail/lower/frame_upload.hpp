// How a frame in the CPU's memory lies in a GPU's workspace.
#pragma once

#include "restride/detail/lower/frames.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Planes whose rows interleave, as NV12's U and V do, travel as one. Each arrives without the gaps
// between its rows, at an aligned address.
class FrameUpload {
 public:
  FrameUpload() = default;

  explicit FrameUpload(const FrameSpec& frame) {
    for (int i = 0; frame.image.device == Device::cpu() && i < plane_count(frame); ++i)
      add(plane_of(frame, i));
  }

  const FixedVector<PlaneShape, 3>& copies() const { return copies_; }

  int64_t offset_bytes(int copy) const {
    int64_t bytes = 0;
    for (int i = 0; i < copy; ++i) bytes += round_up(copies_[i].rows * copies_[i].row_bytes, 256);
    return bytes;
  }

  int64_t bytes() const { return offset_bytes(copies_.size()); }

  // Whether the other's copies would serve for this one.
  bool is_same_as(const FrameUpload& other) const {
    bool is_same = copies_.size() == other.copies_.size();
    for (int i = 0; is_same && i < copies_.size(); ++i) {
      const PlaneShape& a = copies_[i];
      const PlaneShape& b = other.copies_[i];
      is_same = a.first == b.first && a.rows == b.rows && a.row_bytes == b.row_bytes &&
                a.row_stride_bytes == b.row_stride_bytes;
    }
    return is_same;
  }

  // Makes the frame refer to its copies at `room`. A bottom-up image stays bottom-up, since a copy
  // has no negative pitch.
  void redirect(FrameSpec& frame, const Byte* room) const {
    for (int i = 0; i < planes_; ++i) {
      const PlaneShape& copy = copies_[copy_of_plane_[i]];
      const Byte* const first =
          room + offset_bytes(copy_of_plane_[i]) + (plane_of(frame, i).first - copy.first);
      if (frame.is_yuv) {
        frame.yuv[i] = {first, 0, 0, copy.row_bytes, frame.yuv[i].pixel_stride_bytes};
      } else {
        const bool is_bottom_up = copy.row_stride_bytes < 0;
        frame.image.data = first + (is_bottom_up ? (copy.rows - 1) * copy.row_bytes : 0);
        frame.image.pitch_bytes = is_bottom_up ? -copy.row_bytes : copy.row_bytes;
      }
    }
  }

 private:
  void add(const PlaneShape& plane) {
    int copy = 0;
    while (copy < copies_.size() && !join(copies_[copy], plane)) ++copy;
    if (copy == copies_.size()) copies_.push_back(plane);
    copy_of_plane_[planes_++] = copy;
  }

  static bool join(PlaneShape& copy, const PlaneShape& plane) {
    const auto distance =
        static_cast<int64_t>(std::uint64_t{reinterpret_cast<std::uintptr_t>(plane.first)} -
                             std::uint64_t{reinterpret_cast<std::uintptr_t>(copy.first)});
    if (plane.rows != copy.rows || plane.row_stride_bytes != copy.row_stride_bytes ||
        distance > copy.row_bytes || distance < -plane.row_bytes)
      return false;
    const int64_t row_bytes =
        greater(copy.row_bytes, distance + plane.row_bytes) - lesser(distance, 0);
    if (row_bytes > copy.row_stride_bytes) return false;
    copy.first = distance < 0 ? plane.first : copy.first;
    copy.row_bytes = row_bytes;
    return true;
  }

  FixedVector<PlaneShape, 3> copies_;
  int planes_ = 0;
  int copy_of_plane_[3] = {};
};

// For frames that have been checked.
inline int64_t uploaded_bytes(const FrameList& frames) {
  int64_t bytes = 0;
  for (int64_t i = 0; i < frames.count; ++i) {
    const auto upload_of = [&](int64_t index) {
      const Frame frame = frames[index];
      return FrameUpload(Access::state(frame));
    };
    if (i == 0 || !upload_of(i).is_same_as(upload_of(i - 1)))
      bytes = lesser(bytes + upload_of(i).bytes(), max_bytes);
  }
  return bytes;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
