// What happens to the elements between a kernel's loads and its stores. A kernel is written once,
// for the order in which it visits them, and is instantiated with each codec that it can use.
//
// A codec reads and writes at up to `steps` addresses at a time. An access holds `lanes` elements,
// and a thread keeps each element in a Value.
#pragma once

#include "cuda/kernels/accesses.hpp"
#include "cuda/kernels/casts.hpp"
#include "cuda/kernels/vector.hpp"
#include "cuda/kernels/wide_casts.hpp"

namespace restride::detail::gpu {

// More elements in a thread than this would take registers from other threads.
inline constexpr Index max_thread_elements = 32;

// The accesses of a thread that loads so many lanes of so many bytes at a time.
constexpr Index steps_for(Index src_bytes, Index lanes) {
  return static_cast<Index>(lesser(bytes_in_flight / src_bytes, max_thread_elements)) / lanes;
}

inline constexpr Index any_cast_steps = 8;
inline constexpr Index chain_cast_steps = 4;  // With more, registers spill.

// Which codec a launch needs.
struct Elements {
  Index src_bytes;
  Index dst_bytes;
  Index lanes;
  bool is_aligned;         // Each element's address is a multiple of its size.
  const HostTable* table;  // Null for a plain move.

  // Whether a Move or a Cast can take them.
  bool have_own_codec() const { return table == nullptr || (is_aligned && table->fits_in_f32()); }

  Index steps() const {
    if (have_own_codec()) return steps_for(src_bytes, lanes);
    return table->is_chain() ? chain_cast_steps : any_cast_steps;
  }
};

// The accesses of the codecs that know their sizes when they are compiled.
template <Index SrcBytes, Index DstBytes, Index Lanes>
struct SizedCodec {
  static constexpr Index src_bytes = SrcBytes;
  static constexpr Index dst_bytes = DstBytes;
  static constexpr Index lanes = Lanes;
  static constexpr Index steps = steps_for(SrcBytes, Lanes);
  using Value = Register<SrcBytes>;

  template <Index N, class Table, class Accesses>
  RESTRIDE_DEVICE static void read(const Table& /*table*/, const Accesses& src,
                                   Value (&values)[N]) {
    using Source = Vector<SrcBytes, Lanes>;
    Register<SrcBytes * Lanes> loaded[N / Lanes] = {};
    src.template for_each<N / Lanes, SrcBytes * Lanes>(
        [&](Index i, Address address) { loaded[i] = load<typename Source::Packed>(address); });
    unrolled<N>([&](Index i) { values[i] = Source::lane_of(loaded[i / Lanes], i % Lanes); });
  }

  template <Index N, class Table, class Accesses>
  RESTRIDE_DEVICE static void write(const Table& /*table*/, const Accesses& dst,
                                    const Value (&values)[N]) {
    dst.template for_each<N / Lanes, DstBytes * Lanes>([&](Index i, Address address) {
      store(address, Vector<DstBytes, Lanes>::pack(values + i * Lanes));
    });
  }

  // The padding of the element at a position of its loop. Where a move has cut an element into
  // smaller ones, they take turns through the padding's bytes.
  RESTRIDE_DEVICE static Value padding_at(const Chunk& padding, Index position) {
    return piece_of<DstBytes>(padding, position * DstBytes);
  }
};

// Leaves the elements as they are.
template <Index Bytes, Index Lanes = 1>
struct Move : SizedCodec<Bytes, Bytes, Lanes> {
  static constexpr bool converts = false;
  template <Index Capacity>
  using Table = NoTable;

  template <class Values>
  RESTRIDE_DEVICE static void convert(const NoTable& /*table*/, Index /*channel*/,
                                      Values& /*values*/) {}
};

// Converts aligned elements through f32.
template <Index FromBytes, Index ToBytes, Index Lanes = 1>
struct Cast : SizedCodec<FromBytes, ToBytes, Lanes> {
  static constexpr bool converts = true;
  template <Index Capacity>
  using Table = CastTable<float, Capacity>;

  template <class Table, class Values>
  RESTRIDE_DEVICE static void convert(const Table& table, Index channel, Values& values) {
    const Channel<float>& constants = table.channels[channel];
    gpu::convert(table.formula, constants, FromBytes, ToBytes, values);
  }
};

// Converts between any dtypes at any addresses, and finds out their sizes as it runs.
template <class Real>
struct AnyCast {
  static constexpr bool converts = true;
  static constexpr Index lanes = 1;
  static constexpr Index steps = any_cast_steps;
  using Value = Raw<Real>;
  template <Index Capacity>
  using Table = CastTable<Real, Capacity>;

  template <Index N, class Table, class Accesses>
  RESTRIDE_DEVICE static void read(const Table& table, const Accesses& src, Value (&values)[N]) {
    unrolled<N>([&](Index i) { values[i] = 0; });
    for_each_piece<N>(src, table.formula.from,
                      [&](auto piece, Index i, Address address, Index offset) {
                        values[i] |= Value{load<decltype(piece)>(address + offset)} << 8 * offset;
                      });
  }

  template <Index N, class Table, class Accesses>
  RESTRIDE_DEVICE static void write(const Table& table, const Accesses& dst,
                                    const Value (&values)[N]) {
    for_each_piece<N>(
        dst, table.formula.to, [&](auto piece, Index i, Address address, Index offset) {
          store(address + offset, static_cast<decltype(piece)>(values[i] >> 8 * offset));
        });
  }

  template <class Table, class Values>
  RESTRIDE_DEVICE static void convert(const Table& table, Index channel, Values& values) {
    const Channel<Real> constants = table.channels[channel];
    gpu::convert(table.formula, constants, static_cast<Index>(table.formula.from.bytes),
                 static_cast<Index>(table.formula.to.bytes), values);
  }

  RESTRIDE_DEVICE static Value padding_at(const Chunk& padding, Index /*position*/) {
    return piece_of<sizeof(Value)>(padding, 0);
  }

 private:
  // An aligned element is one piece, and any other goes byte by byte.
  template <Index N, class Accesses, class Visit>
  RESTRIDE_DEVICE static void for_each_piece(const Accesses& at, DType type, Visit visit) {
    const auto bytes = static_cast<Index>(type.bytes);
    const auto visit_all = [&](auto piece, Index offset) {
      at.template for_each<N, 0>(
          [&](Index i, Address address) { visit(piece, i, address, offset); });
    };
    if (bytes == 1 || (at.address_bits() & (bytes - 1)) != 0) {
      looped(bytes, [&](Index offset) { visit_all(Byte{}, offset); });
    } else if (bytes == sizeof(Value)) {
      visit_all(Value{}, 0);
    } else if (sizeof(Value) > 4 && bytes == 4) {
      visit_all(Word{}, 0);
    } else {
      visit_all(std::uint16_t{}, 0);
    }
  }
};

// The same for a recipe of several passes.
struct ChainCast : AnyCast<double> {
  static constexpr Index steps = chain_cast_steps;
  template <Index Capacity>
  using Table = ChainTable<(Capacity < max_chain_channels ? Capacity : max_chain_channels)>;

  template <class Table, class Values>
  RESTRIDE_DEVICE static void convert(const Table& table, Index channel, Values& values) {
    convert_chain(table, channel, values);
  }
};

// Calls `visit` with the sizes of a Cast as compile-time constants.
template <class Visit>
void with_cast_sizes(const Elements& elements, Visit visit) {
  with_bytes<4>(elements.src_bytes, [&](auto from) {
    with_bytes<4>(elements.dst_bytes, [&](auto to) { visit(from, to); });
  });
}

// Calls `visit` with the Move, of up to MostBytes, or the Cast that takes one element at a time.
template <Index MostBytes, class Visit>
void with_own_codec(const Elements& elements, Visit visit) {
  if (elements.table == nullptr)
    return with_bytes<MostBytes>(elements.src_bytes, [&](auto bytes) { visit(Move<bytes()>()); });
  with_cast_sizes(elements, [&](auto from, auto to) { visit(Cast<from(), to()>()); });
}

// The same for any elements at all.
template <class Visit>
void with_codec(const Elements& elements, Visit visit) {
  if (elements.have_own_codec()) return with_own_codec<chunk_bytes>(elements, visit);
  if (elements.table->is_chain()) return visit(ChainCast());
  if (elements.table->fits_in_f32()) return visit(AnyCast<float>());
  visit(AnyCast<double>());
}

template <class Value, Index N>
RESTRIDE_DEVICE void fill(Value (&values)[N], Value value) {
  unrolled<N>([&](Index i) { values[i] = value; });
}

}  // namespace restride::detail::gpu
