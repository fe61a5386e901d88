// Tells whether a temporary that something refers to is still there.
//
// convert(src, dst, Transform::quantise(make_scales())) may read the scales, since temporaries live
// to the end of the statement. Had the Transform been kept in a variable, it may not. The types are
// the same in both cases, so the difference has to be seen at run time.
#pragma once

#include <atomic>
#include <cstdint>

#include "restride/detail/base/isa.hpp"

namespace restride::detail {

// As a default argument, a witness is made in the caller's statement and dies with that statement's
// other temporaries. It gives out a ticket, which its death makes invalid.
class Witness {
 public:
  using Ticket = std::uintptr_t;

  RESTRIDE_PER_ISA Witness() {
    static std::atomic<Ticket> issued{0};
    if (valid_ticket() == none) valid_ticket() = ++issued;
  }
  RESTRIDE_PER_ISA ~Witness() { valid_ticket() = none; }
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): it needs a live witness.
  RESTRIDE_PER_ISA Ticket ticket() const { return valid_ticket(); }

  RESTRIDE_PER_ISA static bool is_valid(Ticket ticket) { return ticket == valid_ticket(); }

 private:
  static constexpr Ticket none = 0;

  // A thread's witnesses share one ticket. If one of them dies early, a live temporary is refused,
  // which errs on the safe side.
  RESTRIDE_PER_ISA static Ticket& valid_ticket() {
    static thread_local Ticket ticket = none;
    return ticket;
  }
};

}  // namespace restride::detail
