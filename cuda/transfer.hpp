// A conversion between the CPU and a GPU: convert, copy, convert. The two conversions are its legs,
// and either is left out where it can be.
//
// The bus is some fifty times slower than the GPU's memory, so what crosses it, the wire, is like
// whichever side has fewer bytes. If that side has gaps or padding, the wire is a dense copy of it.
#pragma once

#include <string>

#include "cuda/queue.hpp"
#include "restride/detail/lower/backend.hpp"

namespace restride::detail::gpu {

enum class Where { cpu, gpu };

struct Spans {
  ByteRange src;
  ByteRange dst;
};

// A conversion within one device, to or from the wire.
struct Leg {
  Conversion conversion() const { return {from, to, *padding, recipe}; }

  Geometry from;
  Geometry to;
  const Fill* padding;
  const Recipe* recipe;
};

// How to run the CPU's leg.
struct RunOnCpu {
  const Settings& settings;
  const Prepared* prepared;  // Null in a one-shot call.
};

// It is plain data, which a plan keeps. The functions take the conversion that it was chosen for.
class Transfer {
 public:
  void choose(const Conversion& conversion, const Spans& spans, bool uploads);

  bool has_leg(Where where) const { return comes_first(where) ? has_first_leg_ : has_second_leg_; }
  Leg leg(Where where, const Conversion& conversion) const;
  int64_t workspace_bytes(Where where) const { return has_leg(where) ? wire_bytes() : 0; }

  Status run(const Conversion& conversion, const Queue& queue, const Call& call,
             const RunOnCpu& run_on_cpu) const;

  // What crosses the bus, and why.
  void describe(std::string& out) const;

 private:
  bool comes_first(Where where) const { return uploads_ == (where == Where::cpu); }
  int64_t wire_bytes() const { return wire_span_.end - wire_span_.begin; }

  Spans spans_;
  Geometry wire_;
  ByteRange wire_span_;
  int64_t other_wire_bytes_;
  bool uploads_;
  bool is_like_source_;
  bool has_first_leg_;
  bool has_second_leg_;
};

}  // namespace restride::detail::gpu
