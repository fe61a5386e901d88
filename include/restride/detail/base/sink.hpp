#pragma once

#include "restride/detail/base/isa.hpp"

namespace restride::detail {

// A non-owning reference to a callable that takes items, and returns false to stop. Whatever makes
// items hands each to a sink as it is found, so their number needs no bound and no heap.
template <class Item>
class Sink {
 public:
  template <class Callable>
  RESTRIDE_PER_ISA Sink(const Callable& callable) : callable_(&callable), call_(call<Callable>) {}

  RESTRIDE_PER_ISA bool operator()(const Item& item) const { return call_(callable_, item); }

 private:
  template <class Callable>
  RESTRIDE_PER_ISA static bool call(const void* callable, const Item& item) {
    return (*static_cast<const Callable*>(callable))(item);
  }

  const void* callable_;
  bool (*call_)(const void*, const Item&);
};

}  // namespace restride::detail
