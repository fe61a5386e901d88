#include "gpu/ptx/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "cuda/kernels/kernel.hpp"
#include "support/number_model.hpp"

namespace restride::test::ptx {
namespace {

using detail::bit_cast;
using detail::gpu::Word;
using std::int64_t;
using std::uint64_t;

[[noreturn]] void refuse() { throw std::runtime_error("unknown PTX opcode for its type"); }

int fraction_bits_of(Type small) { return small.kind == Type::Kind::bfloat ? 7 : 10; }

double real_of(uint64_t bits, Type type) {
  if (type.bits == 64) return bit_cast<double>(bits);
  if (type.bits == 32) return bit_cast<float>(static_cast<Word>(bits));
  return static_cast<double>(
      decode_small_float(static_cast<int>(bits & 0xFFFF), fraction_bits_of(type)));
}

// Rounds once, from a float or an integer of any type.
template <class Number>
uint64_t bits_of(Number value, Type type) {
  if (type.bits == 64) return bit_cast<uint64_t>(static_cast<double>(value));
  if (type.bits == 32) return bit_cast<Word>(static_cast<float>(value));
  return encode_small_float(static_cast<Real>(value), fraction_bits_of(type));
}

// A NaN gives 0, or only the top bit where either type has 64 bits.
uint64_t saturated(double whole, Type from, Type to) {
  const bool is_signed = to.kind == Type::Kind::signed_int;
  const uint64_t highest = ~uint64_t{0} >> (64 - to.bits + (is_signed ? 1 : 0));
  const double past_highest = std::ldexp(1, to.bits - (is_signed ? 1 : 0));
  if (std::isnan(whole)) return from.bits == 64 || to.bits == 64 ? uint64_t{1} << (to.bits - 1) : 0;
  if (whole >= past_highest) return highest;
  if (whole >= 0) return static_cast<uint64_t>(whole);
  return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(std::max(whole, -past_highest)))
                   : 0;
}

uint64_t convert(const Instruction& instruction, const Sources& sources) {
  const Type from = instruction.source_type;
  const Type to = instruction.type;
  if (to.is_pair)
    return bits_of(real_of(sources[0], from), to) << 16 | bits_of(real_of(sources[1], from), to);
  if (!from.is_real()) {
    const uint64_t value = extended(sources[0], from);
    if (!to.is_real()) return extended(value, to);
    return from.kind == Type::Kind::signed_int ? bits_of(static_cast<int64_t>(value), to)
                                               : bits_of(value, to);
  }
  double value = real_of(sources[0], from);
  if (instruction.has(Modifier::to_nearest_integer)) value = std::nearbyint(value);
  if (instruction.has(Modifier::to_integer_towards_zero)) value = std::trunc(value);
  if (instruction.has(Modifier::to_integer_below)) value = std::floor(value);
  return to.is_real() ? bits_of(value, to) : saturated(value, from, to);
}

template <class Number>
uint64_t compare(const Instruction& instruction, Number a, Number b) {
  const Modifier outcome = a < b    ? Modifier::if_less
                           : a > b  ? Modifier::if_greater
                           : a == b ? Modifier::if_equal
                                    : Modifier::if_unordered;
  return instruction.has(outcome) ? 1 : 0;
}

template <class Float>
uint64_t evaluate_as(const Instruction& instruction, const Sources& sources) {
  const Type type = instruction.type;
  const auto a = static_cast<Float>(real_of(sources[0], type));
  const auto b = static_cast<Float>(real_of(sources[1], type));
  const uint64_t sign = uint64_t{1} << (type.bits - 1);
  switch (instruction.opcode) {
    case Opcode::abs: return sources[0] & ~sign;
    case Opcode::negate: return sources[0] ^ sign;
    case Opcode::add: return bits_of(a + b, type);
    case Opcode::subtract: return bits_of(a - b, type);
    case Opcode::multiply: return bits_of(a * b, type);
    case Opcode::divide: return bits_of(a / b, type);
    case Opcode::reciprocal: return bits_of(1 / a, type);
    case Opcode::fused_multiply_add:
      return bits_of(std::fma(a, b, static_cast<Float>(real_of(sources[2], type))), type);
    case Opcode::compare: return compare(instruction, a, b);
    default: refuse();
  }
}

uint64_t field_mask(uint64_t length) {
  return (length & 0xFF) >= 64 ? ~uint64_t{0} : (uint64_t{1} << (length & 0xFF)) - 1;
}

// The top bit of a selector's nibble spreads the sign of the byte that it picks.
uint64_t permute(const Sources& sources) {
  const uint64_t bytes = sources[1] << 32 | static_cast<Word>(sources[0]);
  uint64_t result = 0;
  for (int i = 0; i < 4; ++i) {
    const uint64_t nibble = sources[2] >> 4 * i;
    const uint64_t byte = bytes >> 8 * (nibble & 7) & 0xFF;
    result |= ((nibble & 8) == 0 ? byte : (byte >> 7) * 0xFF) << 8 * i;
  }
  return result;
}

uint64_t evaluate_integers(const Instruction& instruction, const Sources& sources) {
  const Type type = instruction.type;
  const uint64_t a = extended(sources[0], type);
  const uint64_t b = extended(sources[1], type);
  const bool is_signed = type.kind == Type::Kind::signed_int;
  // With this bit flipped, signed numbers compare as unsigned ones do.
  const uint64_t bias = is_signed ? uint64_t{1} << 63 : 0;
  const auto shift = static_cast<Word>(sources[1]);
  const auto product = [&] {
    if (!instruction.has(Modifier::high)) return a * b;
    return type.bits == 64 ? (refuse(), 0) : a * b >> type.bits;
  };
  // PTX leaves a division by zero unspecified, so no kernel may depend on one.
  const auto quotient = [&] {
    if (b == 0) throw std::runtime_error("a division by zero");
    return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(a) / static_cast<int64_t>(b))
                     : a / b;
  };
  switch (instruction.opcode) {
    case Opcode::abs: return (a & bias) != 0 ? 0 - a : a;
    case Opcode::negate: return 0 - a;
    case Opcode::add: return a + b;
    case Opcode::subtract: return a - b;
    case Opcode::multiply: return product();
    case Opcode::multiply_add: return product() + sources[2];
    case Opcode::divide: return quotient();
    case Opcode::remainder: return a - quotient() * b;
    case Opcode::min: return std::min(a ^ bias, b ^ bias) ^ bias;
    case Opcode::max: return std::max(a ^ bias, b ^ bias) ^ bias;
    case Opcode::compare: return compare(instruction, a ^ bias, b ^ bias);
    case Opcode::bit_and: return a & b;
    case Opcode::bit_or: return a | b;
    case Opcode::bit_xor: return a ^ b;
    case Opcode::bit_not: return ~a;
    case Opcode::shift_left: return shift >= 64 ? 0 : a << shift;
    case Opcode::shift_right:
      if (is_signed) return static_cast<uint64_t>(static_cast<int64_t>(a) >> std::min(shift, 63U));
      return shift >= 64 ? 0 : a >> shift;
    case Opcode::funnel_shift:
      return instruction.has(Modifier::left) ? (b << 32 | a) << sources[2] % 32 >> 32
                                             : (b << 32 | a) >> sources[2] % 32;
    case Opcode::extract_bits:
      return extended(a >> shift % 64,
                      {type.kind, std::clamp(static_cast<int>(sources[2] & 0xFF), 1, 64)});
    case Opcode::insert_bits: {
      const uint64_t mask = field_mask(sources[3]) << sources[2] % 64;
      return (b & ~mask) | (a << sources[2] % 64 & mask);
    }
    case Opcode::permute: return permute(sources);
    default: refuse();
  }
}

}  // namespace

uint64_t evaluate(const Instruction& instruction, const Sources& sources) {
  const Type type = instruction.type;
  switch (instruction.opcode) {
    case Opcode::convert: return convert(instruction, sources);
    case Opcode::select: return (sources[2] & 1) != 0 ? sources[0] : sources[1];
    // A global address is the same number as the generic one.
    case Opcode::convert_address:
      return instruction.has(Modifier::global) ? sources[0] : (refuse(), 0);
    default: break;
  }
  if (!type.is_real()) return evaluate_integers(instruction, sources);
  if (type.bits == 16) refuse();
  return type.bits == 64 ? evaluate_as<double>(instruction, sources)
                         : evaluate_as<float>(instruction, sources);
}

}  // namespace restride::test::ptx
