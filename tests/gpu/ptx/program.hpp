// A kernel's PTX, parsed into the form that the interpreter runs.
//
// Only what nvcc emits for restride's kernels and the reference kernels is known. Anything else
// throws, so that a new instruction is noticed and taught to the interpreter, and never skipped.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace restride::test::ptx {

enum class Opcode {
  abs,
  add,
  bit_and,
  barrier,
  extract_bits,
  insert_bits,
  branch,
  convert,
  convert_address,
  divide,
  fused_multiply_add,
  load,
  multiply_add,
  max,
  min,
  move,
  multiply,
  negate,
  bit_not,
  bit_or,
  permute,
  reciprocal,
  remainder,
  exit,
  select,
  compare,
  funnel_shift,
  shift_left,
  shift_right,
  store,
  subtract,
  bit_xor,
};

// What follows an opcode, apart from its types.
enum class Modifier {
  global,
  shared,
  param,
  high,
  wide,
  left,
  to_nearest_integer,
  to_integer_towards_zero,
  to_integer_below,
  if_less,
  if_equal,
  if_greater,
  if_unordered,
};

struct Type {
  enum class Kind { bits, unsigned_int, signed_int, floating, bfloat };

  bool is_real() const { return kind == Kind::floating || kind == Kind::bfloat; }

  Kind kind = Kind::bits;
  int bits = 0;
  bool is_pair = false;  // Two such values in one register.
};

// A thread's register if it is not negative, and else the constant at the complement.
using Operand = int;

// The first registers of every thread.
enum Special : Operand { thread_x, block_x, block_y, block_z, special_count };

struct Instruction {
  bool has(Modifier modifier) const { return (modifiers >> static_cast<int>(modifier) & 1) != 0; }

  Opcode opcode{};
  unsigned modifiers = 0;
  Type type;
  Type source_type;  // Of a conversion.
  Operand guard = -1;
  bool is_guard_negated = false;
  std::vector<Operand> results;
  // A load's or a store's first is its address, to which the offset is added.
  std::vector<Operand> sources;
  std::int64_t offset_bytes = 0;
};

struct Variable {
  std::size_t offset_bytes;
  std::size_t bytes;
};

struct Program {
  std::vector<Instruction> code;
  std::vector<std::uint64_t> constants;  // Literals, and the addresses of labels and variables.
  std::size_t register_count = special_count;
  std::vector<Variable> parameters;
  std::size_t static_shared_bytes = 0;  // The launch's own shared memory follows.
};

// The kernels of one PTX file. Each is parsed when it is first asked for.
class Module {
 public:
  explicit Module(std::string text);

  std::vector<std::string> kernel_names() const;
  bool has(const std::string& name) const { return entries_.count(name) != 0; }
  const Program& kernel(const std::string& name);

 private:
  std::string text_;
  std::map<std::string, std::size_t> entries_;  // Where each kernel's parameters begin.
  std::map<std::string, Program> parsed_;
};

}  // namespace restride::test::ptx
