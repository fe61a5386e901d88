// Narrow: a few channels, woven together on one side and in planes on the other. That covers
// images, small blocks, and normalising on the way.
//
//     woven   r0 g0 b0 r1 g1 b1 r2 g2 ...          planar   r0 r1 r2 ...   g0 g1 g2 ...   b0 ...
//
// A tile is a range of pixels. Its woven side is one span, which goes between global and shared
// memory unchanged, in chunks. On the planar side each thread owns one chunk of one plane, and
// picks that chunk's elements out of shared memory or puts them there. A warp stays in one plane,
// so a transform's constants are the same in all of its threads.
//
// Registers alone could weave up to four channels, but each thread's woven chunks would lie side by
// side, and every request of a warp would then use only half of each sector that it touches.
#pragma once

#include "cuda/chunk.hpp"
#include "cuda/estimate.hpp"

namespace restride::detail::gpu {

struct NarrowJob {
  Address woven;
  Address planar;
  int64_t plane_step_bytes;
  bool weaves;  // The destination is the woven side.
  bool converts;
  bool is_per_channel;
  Index woven_bytes;  // Of an element.
  Index planar_bytes;
  Divisor pixel_bytes;  // On the woven side.
  Index planes;         // The destination's channels, and its padding after them.
  Index data_planes;
  Divisor plane_chunks;  // In one tile.
  Swizzle swizzle;
  Chunk padding;
  Walk pixels;
  Digits<> digits;
  Conversion<float> conversion;
};

template <bool Weaves, Index WovenBytes, Index PlanarBytes, bool Converts>
struct NarrowKernel {
  static constexpr Index shared_bytes = tile_bytes;
  static constexpr Index lanes = chunk_bytes / PlanarBytes;
  using Value = std::conditional_t<Converts, Word, Bits<PlanarBytes>>;

  struct Tile {
    Index first_pixel;
    Index pixels;
  };

  // One chunk of one plane.
  struct Share {
    bool exists;
    Index plane;
    Index pixel;  // In the tile.
    Channel<float> channel;
  };

  RESTRIDE_DEVICE static Share share_of(const NarrowJob& job, Tile tile, Index chunk) {
    const Divisor::Result at = job.plane_chunks.divide(chunk);
    Share share{at.quotient < job.planes && at.remainder * lanes < tile.pixels,
                at.quotient,
                at.remainder * lanes,
                {0, 1, job.padding.words[0], -1}};
    if (share.plane >= job.data_planes) return share;
    if constexpr (Converts)
      share.channel = job.conversion.channels[job.is_per_channel ? share.plane : 0];
    if (!Converts || !job.is_per_channel)
      share.channel.source = static_cast<std::int32_t>(share.plane);
    return share;
  }

  RESTRIDE_DEVICE static Address woven_address(const NarrowJob& job, Tile tile, Index offset) {
    const Divisor::Result at = job.pixel_bytes.divide(offset);
    const Place place = job.digits.locate(job.pixels, tile.first_pixel + at.quotient);
    return moved(job.woven, (Weaves ? place.dst_bytes : place.src_bytes) + at.remainder);
  }

  RESTRIDE_DEVICE static Address planar_address(const NarrowJob& job, Tile tile, Index pixel,
                                                int64_t plane) {
    const Place place = job.digits.locate(job.pixels, tile.first_pixel + pixel);
    return moved(job.planar,
                 (Weaves ? place.src_bytes : place.dst_bytes) + plane * job.plane_step_bytes);
  }

  // Calls `put(lane, value)` with what `get(lane)` gives, converted a few at a time.
  template <class Get, class Put>
  RESTRIDE_DEVICE static void pass(const NarrowJob& job, const Share& share, Get get, Put put) {
    constexpr Index together = lanes < 4 ? lanes : 4;
    unrolled<lanes / together>([&](Index round) {
      Value values[together];
      unrolled<together>([&](Index i) { values[i] = get(round * together + i); });
      if constexpr (Converts) {
        convert(job.conversion.formula, Weaves ? PlanarBytes : WovenBytes,
                Weaves ? WovenBytes : PlanarBytes, values,
                [&](Index /*i*/) { return share.channel; });
      }
      unrolled<together>([&](Index i) { put(round * together + i, values[i]); });
    });
  }

  // Calls `visit(i, offset)` for those of a thread's woven chunks that the tile has.
  template <class Visit>
  RESTRIDE_DEVICE static void for_each_woven_chunk(const NarrowJob& job, Tile tile, Index thread,
                                                   Visit visit) {
    unrolled<loads_per_thread>([&](Index i) {
      const Index offset = (i * block_threads + thread) * chunk_bytes;
      if (offset < tile.pixels * job.pixel_bytes.value()) visit(i, offset);
    });
  }

  RESTRIDE_DEVICE static void weave(const NarrowJob& job, Tile tile) {
    for_each_thread([=, &job](Index thread) {
      Chunk chunks[loads_per_thread];
      unrolled<loads_per_thread>([&](Index i) {
        const Share share = share_of(job, tile, i * block_threads + thread);
        const bool has_source = share.exists && share.channel.source >= 0;
        chunks[i] = has_source
                        ? load<Chunk>(planar_address(job, tile, share.pixel, share.channel.source))
                        : job.padding;
      });
      unrolled<loads_per_thread>([&](Index i) {
        const Share share = share_of(job, tile, i * block_threads + thread);
        if (!share.exists) return;
        pass(
            job, share,
            [&](Index lane) { return piece_of<PlanarBytes>(chunks[i], lane * PlanarBytes); },
            [&](Index lane, Value value) {
              job.swizzle.store_element(
                  (share.pixel + lane) * job.pixel_bytes.value() + share.plane * WovenBytes,
                  static_cast<Bits<WovenBytes>>(value));
            });
      });
    });
    barrier();
    for_each_thread([=, &job](Index thread) {
      for_each_woven_chunk(job, tile, thread, [&](Index /*i*/, Index offset) {
        store(woven_address(job, tile, offset), job.swizzle.load_chunk(offset));
      });
    });
  }

  RESTRIDE_DEVICE static void unweave(const NarrowJob& job, Tile tile) {
    for_each_thread([=, &job](Index thread) {
      Chunk chunks[loads_per_thread] = {};
      for_each_woven_chunk(job, tile, thread, [&](Index i, Index offset) {
        chunks[i] = load<Chunk>(woven_address(job, tile, offset));
      });
      for_each_woven_chunk(job, tile, thread, [&](Index i, Index offset) {
        job.swizzle.store_chunk(offset, chunks[i]);
      });
    });
    barrier();
    for_each_thread([=, &job](Index thread) {
      looped(loads_per_thread, [&](Index i) {
        const Share share = share_of(job, tile, i * block_threads + thread);
        if (!share.exists) return;
        const Index slot = share.channel.source < 0 ? 0 : static_cast<Index>(share.channel.source);
        Chunk chunk{};
        pass(
            job, share,
            [&](Index lane) {
              return job.swizzle.load_element<Bits<WovenBytes>>(
                  (share.pixel + lane) * job.pixel_bytes.value() + slot * WovenBytes);
            },
            [&](Index lane, Value value) {
              set_piece<PlanarBytes>(chunk, lane * PlanarBytes, value);
            });
        store(planar_address(job, tile, share.pixel, share.plane), chunk);
      });
    });
  }

  RESTRIDE_DEVICE static void run(const NarrowJob& job) {
    const Index most = job.plane_chunks.value() * lanes;
    const Tile tile{block_index() * most, least(most, job.pixels.count - block_index() * most)};
    if constexpr (Weaves) {
      weave(job, tile);
    } else {
      unweave(job, tile);
    }
  }
};

template <class Visit>
void with_kernel(const NarrowJob& job, Visit visit) {
  const auto with_sizes = [&](auto weaves) {
    constexpr bool is_weaving = weaves();
    if (!job.converts) {
      return with_bytes<8>(job.woven_bytes, [&](auto bytes) {
        visit(NarrowKernel<is_weaving, bytes(), bytes(), false>());
      });
    }
    with_bytes<4>(job.woven_bytes, [&](auto woven) {
      with_bytes<4>(job.planar_bytes, [&](auto planar) {
        visit(NarrowKernel<is_weaving, decltype(woven)::value, planar(), true>());
      });
    });
  };
  job.weaves ? with_sizes(std::true_type()) : with_sizes(std::false_type());
}

// Which of a work's loops is the channels. The first of the others is a row of pixels.
struct Weave {
  bool weaves;
  int channels;  // -1 where the source has only gaps between the elements of one plane.

  int64_t pixel_bytes;
};

inline std::optional<Weave> find_weave(const Work& work) {
  const WorkLoops& loops = work.loops;
  const int64_t slots_bytes = loops[0].count * work.dst_bytes;
  if (loops.size() > 1 && loops[1].dst_step_bytes == slots_bytes &&
      loops[1].src_step_bytes == work.src_bytes && loops[0].count <= loops[1].count &&
      work.channel_loop() <= 0) {
    return Weave{true, 0, slots_bytes};
  }
  int channels = work.channel_loop();
  for (int i = 1; i < loops.size() && channels < 0; ++i) {
    if (loops[i].src_step_bytes == work.src_bytes) channels = i;
  }
  const int64_t sources = channels < 0 ? 1 : work.source_count(channels);
  if (channels == 0 || work.has_padding() || loops[0].src_step_bytes < sources * work.src_bytes)
    return {};
  if (sources > 1 && loops[channels].src_step_bytes != work.src_bytes) return {};
  return Weave{false, channels, loops[0].src_step_bytes};
}

// Whether both sides are whole, aligned chunks, and the woven ones lie inside the source's span.
inline bool has_whole_chunks(const Work& work, const Weave& weave, const WorkLoops& pixels) {
  const int64_t planar_bytes = weave.weaves ? work.src_bytes : work.dst_bytes;
  WorkLoops others = pixels;
  const int64_t row = others.remove(0).count;
  int64_t last_pixel = 0;
  for (const WorkLoop& loop : pixels)
    last_pixel += greater((loop.count - 1) * loop.src_step_bytes, 0);
  return row * planar_bytes % chunk_bytes == 0 && row * weave.pixel_bytes % chunk_bytes == 0 &&
         Work::is_aligned(work.src, others, &Loop::src_step_bytes, chunk_bytes) &&
         Work::is_aligned(work.dst, others, &Loop::dst_step_bytes, chunk_bytes) &&
         (weave.weaves || moved(work.src, last_pixel + weave.pixel_bytes) <= work.readable_end);
}

inline std::optional<Estimate> prepare(const Work& work, const Properties& gpu, NarrowJob& job) {
  const std::optional<Weave> weave = work.is_stageable() ? find_weave(work) : std::nullopt;
  if (!weave) return {};
  const bool weaves = weave->weaves;
  WorkLoops pixels = work.loops;
  const WorkLoop channels =
      weave->channels < 0 ? WorkLoop{{1, 0, 0}, false} : pixels.remove(weave->channels);
  const int64_t sources = weave->channels < 0 ? 1 : work.source_count(weave->channels);
  job.plane_step_bytes = !weaves       ? channels.dst_step_bytes
                         : sources > 1 ? channels.src_step_bytes
                                       : 0;
  if (job.plane_step_bytes % chunk_bytes != 0 || !has_whole_chunks(work, *weave, pixels)) return {};

  // A tile has one or more rounds of a warp in each plane.
  const int64_t planar_bytes = weaves ? work.src_bytes : work.dst_bytes;
  const int64_t lanes = chunk_bytes / planar_bytes;
  const int64_t round_bytes = saturating_product(
      warp_threads * lanes, greater(weave->pixel_bytes, channels.count * planar_bytes));
  if (round_bytes > tile_bytes) return {};
  const int64_t plane_chunks =
      warp_threads * greater(tile_budget_bytes(work, gpu) / round_bytes, 1);

  job.woven = weaves ? work.dst : work.src;
  job.planar = weaves ? work.src : work.dst;
  job.weaves = weaves;
  job.converts = work.converts();
  job.is_per_channel = channels.is_channel;
  job.woven_bytes = static_cast<Index>(weaves ? work.dst_bytes : work.src_bytes);
  job.planar_bytes = static_cast<Index>(planar_bytes);
  job.pixel_bytes = Divisor(weave->pixel_bytes);
  job.planes = static_cast<Index>(channels.count);
  job.data_planes = static_cast<Index>(weaves ? work.data_count : channels.count);
  job.plane_chunks = Divisor(plane_chunks);
  job.swizzle = Swizzle(lanes * weave->pixel_bytes, job.woven_bytes);
  job.padding = work.padding;
  job.pixels = job.digits.add(pixels);
  if (work.converts()) copy_conversion(*work.conversion, job.conversion);

  const auto read_bytes = static_cast<double>(weaves ? sources * planar_bytes : weave->pixel_bytes);
  const double src_waste = read_bytes / static_cast<double>(channels.count * work.src_bytes) *
                           waste_of_run(pixels[0].count * pixels[0].src_step_bytes);
  const Effort effort{src_waste,
                      waste_of_run(pixels[0].count * (weaves ? weave->pixel_bytes : planar_bytes)),
                      work.converts() ? 4.0 : 2.4, true};
  const int64_t tile_pixels = plane_chunks * lanes;
  return estimate(work, gpu, effort, divide_up(job.pixels.count, tile_pixels),
                  weaves ? channels.count : tile_pixels, weaves ? tile_pixels : channels.count);
}

}  // namespace restride::detail::gpu
