// pack() of frames on the CPU. Only the entry points that resize include this.
//
// The picture is made a tile at a time, which goes from the cache into the batch.
#pragma once

#include "restride/detail/cpu/resize/kept_tables.hpp"
#include "restride/detail/cpu/resize/stack_resampler.hpp"
#include "restride/detail/cpu/resize/tile_writer.hpp"
#include "restride/detail/cpu/resize_tiers.hpp"

namespace restride::detail {

// Each tile is lowered on its own, which takes about as long as resizing a thousand pixels. In a
// workspace, a tile is whole rows, and as large as stays in a core's own cache.
inline constexpr int64_t workspace_tile_bytes = int64_t{48} * 1024;

// Without a workspace, the tile and the scratch for writing it are on the stack. These sizes keep a
// call within its 64 KiB. Weights are then computed for each tile's rows and columns, and a square
// has fewer of those than a strip does.
inline constexpr int64_t stack_tile_bytes = int64_t{12} * 1024;
inline constexpr int64_t stack_writing_bytes = int64_t{18} * 1024;
inline constexpr int64_t stack_tile_cols = 128;

inline namespace RESTRIDE_ISA {

// The room for the tile of a tensor so wide, whatever the frame.
inline int64_t tile_room_for(int64_t width) {
  return Arena::room_for<Byte>(
      greater(workspace_tile_bytes, round_up(width, resize_group) * int64_t{sizeof(Pixel<float>)}));
}

// Writes one part of one frame's picture.
class PictureWriter {
 public:
  PictureWriter(const Target& batch, int64_t index, const Sampling& sampling,
                const StepMaker& maker, Tier tier, void* dst)
      : sampling_(sampling),
        kernels_(find_resizing(tier)),
        tensor_width_(extent_of(batch, 'W')),
        writer_(batch, index, sampling.source, maker, tier, dst) {}

  // False if the share of the workspace is too small for this frame.
  RESTRIDE_NOINLINE bool write_in_workspace(const Rectangle& area, Byte* share,
                                            int64_t share_bytes) const {
    Arena scratch(share, share_bytes);
    scratch.skip(Arena::room_for<KeptTables>(1));
    const int64_t room_bytes = tile_room_for(tensor_width_);
    Byte* const room = scratch.take<Byte>(room_bytes);
    const Arena for_writing(scratch.take<Byte>(Arena::max_bytes), Arena::max_bytes);
    const FilterTables* const tables = std::launder(reinterpret_cast<KeptTables*>(share))
                                           ->find_or_build(sampling_, kernels_, area, scratch);
    if (tables == nullptr) return false;
    Resampler resampler(sampling_, kernels_, *tables, scratch);
    for_each_tile(area, area.cols.count, room, room_bytes,
                  [&](const Rectangle& piece, const PixelTile& tile) {
                    resampler.fill({piece.rows.begin - area.rows.begin, piece.rows.count}, tile);
                    writer_.write(piece, tile, for_writing);
                  });
    return true;
  }

  void write_on_stack(const Rectangle& area) const {
    const auto write_tile = [&](const Rectangle& piece, const PixelTile& tile) {
      StackResampler(sampling_, kernels_, piece, tile).fill();
      with_arena_of<stack_writing_bytes>(
          [&](Arena scratch) { writer_.write(piece, tile, scratch); });
    };
    with_arena_of<stack_tile_bytes>([&](Arena room) {
      for_each_tile(area, lesser(area.cols.count, stack_tile_cols),
                    room.take<Byte>(stack_tile_bytes), stack_tile_bytes, write_tile);
    });
  }

 private:
  // Cuts the area into pieces so wide, and as high as a tile in that room can be.
  template <class Visit>
  void for_each_tile(const Rectangle& area, int64_t cols, Byte* room, int64_t room_bytes,
                     const Visit& visit) const {
    const int64_t row_bytes = round_up(cols, resize_group) * sampling_.source.sample_bytes;
    const int64_t rows = room_bytes / (row_bytes * sampling_.source.channels);
    for (int64_t top = 0; top < area.rows.count; top += rows) {
      for (int64_t left = 0; left < area.cols.count; left += cols) {
        visit({{area.rows.begin + top, lesser(rows, area.rows.count - top)},
               {area.cols.begin + left, lesser(cols, area.cols.count - left)}},
              {room, row_bytes, rows * row_bytes});
      }
    }
  }

  const Sampling& sampling_;
  const ResizeKernels& kernels_;
  int64_t tensor_width_;
  TileWriter writer_;
};

// A thread's share of a PackPlan's workspace. It is for any placement of this frame, and for any
// box of it whose pixels shrink no more.
inline int64_t share_bytes_for(const Frame& largest, const Target& batch) {
  Sampling sampling{};
  sampling.source.sample_bytes =
      static_cast<std::uint8_t>(Access::state(largest).image.dtype.bytes);
  set_filtering(largest, batch, sampling);
  Footprint footprint = footprint_of(sampling, sampled_area(sampling, batch));
  // A frame that is turned has the longer side in its lines. A small box is enlarged, which takes
  // up to eight taps: two steps across, and four pairs down.
  const auto [height, width] = largest.size();
  footprint = {extent_of(batch, 'H'),
               round_up(extent_of(batch, 'W'), resize_group),
               {0, greater(height, width) + 1},
               greater(footprint.col_steps, 2),
               greater(footprint.row_pairs, 4)};
  return Arena::room_for<KeptTables>(1) + tile_room_for(extent_of(batch, 'W')) + Arena::max_bytes +
         TableBuilder::scratch_bytes(footprint) + Resampler::scratch_bytes(sampling, footprint);
}

inline void forget_tables(const LentMemory& memory) {
  for (int i = 0; i < memory.shares; ++i)
    new (memory.first_share + i * memory.share_bytes) KeptTables;
}

// At most so many bytes of the frames are read.
inline int64_t source_bytes_of(const FrameList& frames) {
  int64_t bytes = 0;
  for (int64_t i = 0; i < frames.count; ++i) {
    const Frame frame = frames[i];
    const FrameSpec& spec = Access::state(frame);
    const int64_t pixel_bytes =
        spec.is_yuv ? 2 * spec.image.dtype.bytes : pixel_bytes_of(spec.image);
    bytes = lesser(bytes + frame.size().height * frame.size().width * pixel_bytes, max_bytes);
  }
  return bytes;
}

class FramePacker {
 public:
  FramePacker(const FrameBatch& batch, const Settings& settings, const Call& call,
              const LentMemory& memory)
      : batch_(batch), tier_(settings.tier), call_(call), memory_(memory) {
    const int64_t src_bytes = source_bytes_of(batch.frames);
    const int64_t dst_bytes = payload_bytes(batch.to);
    maker_.start(src_bytes, dst_bytes, settings, Reuse::once);
    max_parts_ = parts_worth(src_bytes + dst_bytes, memory.shares != 0 ? memory.shares : INT32_MAX);
  }

  Status run() const {
    return run_parts(call_, max_parts_, [&](Part part) {
      const DefaultFloatEnvironment environment;
      for_each_image_of(part, batch_.frames.count,
                        [&](int64_t index, Part share) { pack_share(index, share, part.index); });
    });
  }

 private:
  void pack_share(int64_t index, Part share, int thread) const {
    const Sampling sampling = sampling_of(batch_.frames[index], batch_);
    const Rectangle area = sampled_area(sampling, batch_);
    const Interval rows = share_of(area.rows.count, share);
    if (rows.count != 0)
      write_picture(index, sampling, {{area.rows.begin + rows.begin, rows.count}, area.cols},
                    thread);
    lower_border(batch_, index, pixel_type_of(sampling.source), area, [&](const BatchPiece& piece) {
      run_at_once(maker_, piece.conversion, {piece.src, call_.dst, nullptr, whole_run}, share);
      return true;
    });
  }

  RESTRIDE_NOINLINE void write_picture(int64_t index, const Sampling& sampling,
                                       const Rectangle& area, int thread) const {
    const PictureWriter writer(batch_, index, sampling, maker_, tier_, call_.dst);
    if (memory_.shares == 0 ||
        !writer.write_in_workspace(area, memory_.first_share + thread * memory_.share_bytes,
                                   memory_.share_bytes))
      writer.write_on_stack(area);
  }

  const FrameBatch& batch_;
  Tier tier_;
  const Call& call_;
  const LentMemory& memory_;
  StepMaker maker_;
  int max_parts_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
