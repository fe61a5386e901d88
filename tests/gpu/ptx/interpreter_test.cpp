// Plants faults in a small kernel's PTX, to show that the interpreter can fail.
#include "gpu/ptx/interpreter.hpp"

#include "gpu/ptx/fixture.hpp"

namespace restride::test {
namespace {

constexpr Index words = 64;

// Reverses the words through shared memory.
constexpr std::string_view sound_kernel = R"(
.visible .entry reverse(.param .u64 src, .param .u64 dst) {
  .reg .b32 %r<7>;
  .shared .align 4 .b8 tile[256];
  ld.param.u64 %rd1, [src];
  ld.param.u64 %rd2, [dst];
  mov.u32 %r1, %tid.x;
  mul.wide.u32 %rd3, %r1, 4;
  add.s64 %rd4, %rd1, %rd3;
  ld.global.u32 %r2, [%rd4+0];
  mov.u32 %r3, tile;
  mad.lo.s32 %r4, %r1, 4, %r3;
  st.shared.u32 [%r4], %r2;  // A comment; with a semicolon.
  setp.lt.u32 %p1, %r1, 7;
  bar.sync 0;
$after:
  mad.lo.s32 %r5, %r1, -4, %r3;
  ld.shared.u32 %r6, [%r5+252];
  add.s64 %rd5, %rd2, %rd3;
  st.global.u32 [%rd5], %r6;
  ret;
})";

class PtxInterpreter : public OnStandIn {
 protected:
  void TearDown() override {}

  std::string fault_with(std::string_view sound, std::string_view planted) {
    std::string text(sound_kernel);
    text.replace(text.find(sound), sound.size(), planted);
    watch({{src.region()}, {dst.region()}});
    executor().counts_traffic = true;
    const void* const pointers[] = {src.data(), dst.data()};
    const void* const arguments[] = {&pointers[0], &pointers[1]};
    try {
      ptx::run(ptx::Module(text).kernel("reverse"), {{1, 1, 1}, words, 0}, arguments);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    const std::string fault = watched_fault(4 * int64_t{words});
    if (!fault.empty()) return fault;
    return dst.read<std::uint32_t>() == std::vector(values.rbegin(), values.rend()) ? "" : "wrong";
  }

  const std::vector<std::uint32_t> values = random_values<std::uint32_t>(words);
  const DeviceBuffer src{values};
  const DeviceBuffer dst{4 * int64_t{words}};
};

TEST_F(PtxInterpreter, ASoundKernelPassesAndIsCounted) {
  EXPECT_EQ(fault_with("ret", "ret"), "");
  EXPECT_EQ(executor().traffic.warp_instructions, 2 * 16);
  EXPECT_EQ(executor().traffic.loaded_sectors, 8);
  EXPECT_EQ(executor().traffic.bank_conflicts, 0);
}

TEST_F(PtxInterpreter, AWarpPaysForBothSidesOfABranch) {
  EXPECT_EQ(fault_with("ret;", "@%p1 bra $few; ret; $few: mov.u32 %r1, 0; ret;"), "");
  EXPECT_EQ(executor().traffic.warp_instructions, 2 * 17 + 2);
}

TEST_F(PtxInterpreter, EachPlantedFaultIsNamed) {
  const char* const plants[][3] = {
      {"mul.wide", "mul24.wide", "unknown PTX opcode: mul24"},
      {"add.s64", "add.sat.s64", "unknown PTX modifier: add.sat"},
      {"add.s64", "rcp.s64", "unknown PTX opcode for its type"},
      {"%tid.x", "%laneid", "unknown PTX register: %laneid"},
      {"%r3, tile", "%r3, elsewhere", "unknown PTX name: elsewhere"},
      {".reg .b32 %r<7>", ".local .b8 spilled[8]", "unknown PTX opcode: .local"},
      {"ld.global", "ld", "unknown PTX address space"},
      {"[dst]", "[dst+8]", "load of a parameter"},
      {"%rd4+0", "%rd4+4", "stray load"},
      {"%rd4+0", "%rd4+2", "misaligned"},
      {"[%rd5]", "[%rd4]", "stray store"},
      {"[%rd5]", "[%rd2]", "written twice"},
      {"st.global", "@!%p1 st.global", "wrote 228 bytes, not 256"},
      {"%r5+252", "%r5+256", "shared access out of bounds"},
      {"bar.sync 0;", "", "race"},
      {"bar.sync 0;", "@%p1 bra $few; bar.sync 0; bra $after; $few: bar.sync 0;",
       "divergent barrier"},
      {"%r1, -4, %r3", "%r1, 0, %r3", "wrong"},
  };
  for (const auto& [sound, planted, expected] : plants) {
    const std::string found = fault_with(sound, planted);
    EXPECT_NE(found.find(expected), std::string::npos) << expected << ", but: " << found;
  }
}

}  // namespace
}  // namespace restride::test
