// What a Plan holds: a conversion, its back end, and what that back end has prepared.
#pragma once

#include "restride/detail/lower/backend.hpp"

namespace restride::detail {

// Unlike std::optional, it has no code that files with different instruction sets would share.
class OptionalRecipe {
 public:
  RESTRIDE_PER_ISA OptionalRecipe() : none_() {}

  RESTRIDE_PER_ISA Recipe& emplace(const TransformSpec& spec, DType from, DType to) {
    is_set_ = true;
    return *new (&recipe_) Recipe(spec, from, to);
  }
  RESTRIDE_PER_ISA void reset() { is_set_ = false; }

  RESTRIDE_PER_ISA const Recipe* get() const { return is_set_ ? &recipe_ : nullptr; }
  RESTRIDE_PER_ISA Recipe* get() { return is_set_ ? &recipe_ : nullptr; }

 private:
  bool is_set_ = false;
  union {
    char none_;
    Recipe recipe_;
  };
};

// What checking a conversion's arguments makes of its transform and its options.
struct Checked {
  Fill padding;
  Settings settings;
  OptionalRecipe recipe;
};

struct PlanState {
  RESTRIDE_PER_ISA Conversion conversion() const {
    return {from, to, checked.padding, checked.recipe.get()};
  }

  Status status;
  const Backend* backend;
  ByteRange src_span;
  ByteRange dst_span;
  Geometry from;
  Geometry to;
  Checked checked;
  Prepared prepared;
};

}  // namespace restride::detail
