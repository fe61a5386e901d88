// pack() of frames on the CPU. Only the entry points that resize include this.
//
// The picture is made a tile at a time, which goes from the cache into the batch.
#pragma once

#include "restride/detail/cpu/cpu_packer.hpp"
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
                const Settings& settings, void* dst)
      : sampling_(sampling),
        kernels_(find_resizing(settings.tier)),
        tensor_width_(extent_of(batch, 'W')),
        writer_(batch, index, sampling.source, settings, dst) {}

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

RESTRIDE_NOINLINE inline void write_picture(const FrameBatch& batch, int64_t index,
                                            const Sampling& sampling, const Rectangle& area,
                                            const Settings& settings, void* dst, Byte* share,
                                            int64_t share_bytes) {
  if (area.rows.count == 0) return;
  const PictureWriter writer(batch, index, sampling, settings, dst);
  if (share == nullptr || !writer.write_in_workspace(area, share, share_bytes))
    writer.write_on_stack(area);
}

inline Status pack_frames_on_cpu(const FrameBatch& batch, const Settings& settings,
                                 const Call& call, const LentMemory& memory) {
  // A small result may take a large frame's worth of reading.
  int64_t bytes = payload_bytes(batch.to);
  for (int64_t i = 0; i < batch.frames.count; ++i) {
    const ImageSize size = batch.frames[i].size();
    bytes = lesser(bytes + size.height * size.width, max_bytes);
  }
  const int max_parts = parts_worth(bytes, memory.shares != 0 ? memory.shares : INT32_MAX);
  return run_parts(call, max_parts, [&](Part part) {
    const DefaultFloatEnvironment environment;
    Byte* const own_share =
        memory.shares != 0 ? memory.first_share + part.index * memory.share_bytes : nullptr;
    for_each_image_of(part, batch.frames.count, [&](int64_t index, Part share) {
      const Sampling sampling = sampling_of(batch.frames[index], batch);
      const Rectangle area = sampled_area(sampling, batch);
      const Interval rows = share_of(area.rows.count, share);
      write_picture(batch, index, sampling, {{area.rows.begin + rows.begin, rows.count}, area.cols},
                    settings, call.dst, own_share, memory.share_bytes);
      lower_border(batch, index, pixel_type_of(sampling.source), area,
                   PieceWriter{settings, call.dst, share});
    });
  });
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
