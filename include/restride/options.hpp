#pragma once

#include <cstring>

#include "restride/cpu.hpp"
#include "restride/dtype.hpp"
#include "restride/format.hpp"

namespace restride {
namespace detail {

struct Choice;
struct MachineProfile;

// All that planning sees of a Tuning, so that programs without one compile none of it.
class MeasuredChoices {
 public:
  virtual const Choice* find(std::uint64_t key) const = 0;
  // Null for the one that is built in.
  virtual const MachineProfile* profile() const { return nullptr; }

 protected:
  MeasuredChoices() = default;
  MeasuredChoices(const MeasuredChoices&) = default;
  MeasuredChoices& operator=(const MeasuredChoices&) = default;
  ~MeasuredChoices() = default;
};

}  // namespace detail

/// What to write to the slots that a blocked or padded destination has beyond its elements.
class Padding {
 public:
  RESTRIDE_PER_ISA static constexpr Padding zero() { return Padding(Mode::zero); }

  /// Leaves those bytes as they are.
  RESTRIDE_PER_ISA static constexpr Padding keep() { return Padding(Mode::keep); }

  /// The zero point of the conversion's Transform::quantise(), so that the padding stands for 0.
  /// That must be the same for all channels.
  RESTRIDE_PER_ISA static constexpr Padding zero_point() { return Padding(Mode::zero_point); }

  /// An element of the destination's dtype, or any number that the destination can hold: an integer
  /// dtype must hold it exactly, and a float rounds it. 0 suits every dtype.
  template <class T>
  RESTRIDE_PER_ISA static Padding value(const T& value) {
    static_assert(sizeof(T) <= max_bytes && (sizeof(T) & (sizeof(T) - 1)) == 0,
                  "a padding value has 1, 2, 4, 8 or 16 bytes");
    Padding padding(Mode::value);
    padding.state_.dtype = dtype_of<T>;
    std::memcpy(padding.state_.bytes, &value, sizeof(T));
    return padding;
  }

 private:
  friend struct detail::Access;
  enum class Mode { zero, keep, value, zero_point };
  static constexpr std::size_t max_bytes = 16;

  RESTRIDE_PER_ISA constexpr explicit Padding(Mode mode)
      : state_{mode != Mode::keep, mode == Mode::value, dtype::u8, {}, mode == Mode::zero_point} {}

  struct State {
    bool is_written;
    bool has_value;
    DType dtype;
    detail::Byte bytes[max_bytes];
    bool is_zero_point = false;
  } state_;
};

/// How the destination is written.
enum class Stores {
  automatic,  ///< Streaming where that pays, for a destination too large to stay in cache.
  cached,     ///< The destination is about to be read: keep what fits of it in cache.
  streaming,  ///< It is not: bypass the cache where the CPU and the shape allow.
};

struct Options {
  Padding padding = Padding::zero();
  Stores stores = Stores::automatic;
  /// The compiled library uses the best available tier up to this one, and up to the one that the
  /// environment variable RESTRIDE_MAX_TIER names. A name that is no tier is an error.
  /// The header-only library ignores both.
  Tier max_tier = Tier::best;
  /// Null, or a Tuning from restride/tuning.hpp.
  const detail::MeasuredChoices* tuning = nullptr;
};

}  // namespace restride
