// Narrow: a few channels, interleaved on one side and in planes on the other. That covers images,
// small blocks, and normalising on the way.
//
//     interleaved   r0 g0 b0 r1 g1 b1 r2 g2 ...      planar   r0 r1 r2 ...   g0 g1 g2 ...   b0 ...
//
// Pixels go in groups: as many as it takes for each channel to fill a word of the interleaved side.
// So a group of u8 pixels has four, and a group with three channels is always three words.
//
// Each thread plays two parts. On the interleaved side it copies one word of a group between global
// and shared memory, unchanged. On the planar side it has one channel of a group, and picks that
// channel's elements out of shared memory, or puts them there. In both parts it repeats this for
// each step of a strip. A warp stays in one plane, so all its threads have the same constants.
#pragma once

#include "cuda/kernels/codec.hpp"
#include "cuda/kernels/walk.hpp"

namespace restride::detail::gpu {

// A block has at least a warp for each channel.
inline constexpr Index max_narrow_channels = 16;

constexpr Index narrow_word_bytes(Index element_bytes) { return element_bytes == 8 ? 8 : 4; }
constexpr Index narrow_steps(Index element_bytes) {
  return bytes_in_flight / narrow_word_bytes(element_bytes);
}
// Shared memory has a line for each word of the block's groups, with that word's steps and one
// spare. The odd length puts 32 consecutive lines in 32 different banks.
constexpr Index narrow_line_bytes(Index element_bytes) {
  return bytes_in_flight + narrow_word_bytes(element_bytes);
}

struct NarrowJob {
  Address src;
  Address dst;
  Chunk padding;
  int64_t plane_step_bytes;
  bool interleaves;  // The destination is the interleaved side.
  bool is_per_channel;
  Divisor slots;      // The elements of an interleaved pixel, with any gaps and padding.
  Index planes;       // The destination's channels, and its padding after them.
  Index data_planes;  // Without that padding.
  Divisor groups;     // In one block.
  Index swizzle_mask;
  StripWalk walk;  // Over groups.
};

template <class Codec, bool Interleaves>
struct NarrowKernel {
  static constexpr Index most_threads = max_narrow_channels * warp_threads;
  using Table = typename Codec::template Table<max_narrow_channels>;
  using Value = typename Codec::Value;

  static constexpr Index slot_bytes = Interleaves ? Codec::dst_bytes : Codec::src_bytes;
  static constexpr Index word_bytes = narrow_word_bytes(slot_bytes);
  static constexpr Index line_bytes = narrow_line_bytes(slot_bytes);
  static constexpr Index steps = narrow_steps(slot_bytes);
  static constexpr Index lanes = Codec::lanes;
  // A conversion goes in rounds of as many elements as a strip has steps, to save registers.
  static constexpr Index rounds = Codec::converts ? lanes : 1;
  static constexpr Index round_steps = steps / rounds;
  using Slot = Bits<slot_bytes>;
  using WholeWord = Bits<word_bytes>;

  // Neighbouring threads of the planar side read words that are `slots` apart. With 3 slots those
  // are in 32 different banks, but with 2 they are words 0, 2, ... 62, and 0 and 32 share a bank.
  // So words 32 to 63 change places in pairs, which gives those threads the odd banks. The mask has
  // one such bit for each factor of two in `slots`.
  RESTRIDE_DEVICE static Index line_of(const NarrowJob& job, Index word) {
    constexpr Index words_in_all_banks = 128 / word_bytes;
    return (word ^ (word / words_in_all_banks & job.swizzle_mask)) * line_bytes;
  }

  // Where each pixel of a group has one of its slots in shared memory, at the first step.
  RESTRIDE_DEVICE static void find_slots(const NarrowJob& job, Index group, Index slot,
                                         Index (&offsets)[lanes]) {
    unrolled<lanes>([&](Index pixel) {
      const Index byte = ((group * lanes + pixel) * job.slots.value() + slot) * slot_bytes;
      offsets[pixel] = line_of(job, byte / word_bytes) + byte % word_bytes;
    });
  }

  // The accesses of one of the block's groups, on one side.
  template <bool InSource>
  RESTRIDE_DEVICE static Steps steps_of(const NarrowJob& job, Index group, int64_t offset_bytes) {
    const Index index = block_index() * job.groups.value() + group;
    const Offsets at = job.walk.threads.locate(index);
    return {InSource ? moved(job.src, at.src_bytes + offset_bytes)
                     : moved(job.dst, at.dst_bytes + offset_bytes),
            InSource ? job.walk.src_step_bytes : job.walk.dst_step_bytes,
            index < job.walk.threads.count() ? job.walk.steps_at(index) : 0};
  }

  RESTRIDE_DEVICE static void copy_words(const NarrowJob& job, Index thread) {
    const Divisor::Result word = job.slots.divide(thread);
    if (word.quotient >= job.groups.value()) return;
    const Steps global = steps_of<!Interleaves>(job, word.quotient, word.remainder * word_bytes);
    const Index line = line_of(job, thread);
    WholeWord words[steps] = {};
    if constexpr (Interleaves) {
      unrolled<steps>([&](Index i) { words[i] = load_shared<WholeWord>(line + i * word_bytes); });
      global.for_each<steps, word_bytes>([&](Index i, Address at) { store(at, words[i]); });
    } else {
      global.for_each<steps, word_bytes>(
          [&](Index i, Address at) { words[i] = load<WholeWord>(at); });
      unrolled<steps>([&](Index i) { store_shared(line + i * word_bytes, words[i]); });
    }
  }

  // Where a channel of the destination gets its elements.
  struct Origin {
    std::int32_t source;  // The source's channel, or -1 if all the elements are `constant`.
    Index channel;        // In the table.
    Value constant;
  };

  RESTRIDE_DEVICE static Origin origin_of(const NarrowJob& job, const Table& table, Index plane) {
    if (plane >= job.data_planes) return {-1, 0, Codec::padding_at(job.padding, plane)};
    if constexpr (Codec::converts) {
      if (job.is_per_channel)
        return {table.channels[plane].source, plane, table.channels[plane].addend};
    }
    return {static_cast<std::int32_t>(plane), 0, {}};
  }

  RESTRIDE_DEVICE static void visit_plane(const NarrowJob& job, const Table& table, Index thread) {
    const Divisor::Result at = job.groups.divide(thread);
    const Index plane = at.quotient;
    if (plane >= job.planes) return;
    const Origin origin = origin_of(job, table, plane);
    const auto source = static_cast<Index>(most(origin.source, 0));
    const Steps global = steps_of<Interleaves>(
        job, at.remainder, (Interleaves ? source : plane) * job.plane_step_bytes);
    Index slots[lanes];
    find_slots(job, at.remainder, Interleaves ? plane : source, slots);

    // The other side reads every step from shared memory, so an interleaving thread writes all.
    const Index round_count = Interleaves ? rounds : (global.count + round_steps - 1) / round_steps;
    looped(least(round_count, Index{rounds}), [&](Index round) {
      const Index done = round * round_steps;
      const Steps planar{global[done], global.step_bytes, global.count - least(done, global.count)};
      const auto shared_offset = [&](Index i) {
        return slots[i % lanes] + (done + i / lanes) * word_bytes;
      };
      Value values[round_steps * lanes];
      if (origin.source < 0) {
        fill(values, origin.constant);
      } else {
        if constexpr (Interleaves) {
          Codec::read(table, planar, values);
        } else {
          unrolled<round_steps * lanes>(
              [&](Index i) { values[i] = load_shared<Slot>(shared_offset(i)); });
        }
        Codec::convert(table, origin.channel, values);
      }
      if constexpr (Interleaves) {
        unrolled<round_steps * lanes>(
            [&](Index i) { store_shared(shared_offset(i), static_cast<Slot>(values[i])); });
      } else {
        Codec::write(table, planar, values);
      }
    });
  }

  RESTRIDE_DEVICE static void run(const NarrowJob& job, const Table& table) {
    const auto interleaved_side = [&job](Index thread) { copy_words(job, thread); };
    const auto planar_side = [&job, &table](Index thread) { visit_plane(job, table, thread); };
    Interleaves ? for_each_thread(planar_side) : for_each_thread(interleaved_side);
    barrier();
    Interleaves ? for_each_thread(interleaved_side) : for_each_thread(planar_side);
  }
};

constexpr Index pixels_in_group(Index slot_bytes) {
  return narrow_word_bytes(slot_bytes) / slot_bytes;
}

template <class Visit>
void with_kernel(const NarrowJob& job, const Elements& elements, Visit visit) {
  const auto visit_towards = [&](auto interleaves) {
    constexpr bool towards_pixels = interleaves();
    if (elements.table == nullptr) {
      return with_bytes<8>(elements.src_bytes, [&](auto bytes) {
        visit(NarrowKernel<Move<bytes(), pixels_in_group(bytes())>, towards_pixels>());
      });
    }
    with_cast_sizes(elements, [&](auto from, auto to) {
      constexpr Index lanes = pixels_in_group(towards_pixels ? to() : from());
      visit(NarrowKernel<Cast<from(), to(), lanes>, towards_pixels>());
    });
  };
  job.interleaves ? visit_towards(std::true_type()) : visit_towards(std::false_type());
}

}  // namespace restride::detail::gpu
