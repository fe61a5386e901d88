// Prepares kernels/nest.hpp.
#include "cuda/plan/nests.hpp"

#include <utility>

namespace restride::detail::gpu {
namespace {

// A thread that takes more steps spreads the cost of finding its place, but waits for each in turn.
constexpr int64_t usual_steps = 8;
// In a transpose, a warp is so many threads along the destination's rows, and the rest along the
// source's.
constexpr int64_t turning_threads = 4;

// The four operands of a conversion: what their elements are, and where their offsets count from.
struct NestBases {
  NestBases(const Conversion& conversion, Address src, Address dst) {
    set(of_src, conversion.from.dtype, src);
    set(of_dst, conversion.to.dtype, dst);
    for (const Operand constants : {of_factors, of_shifts}) {
      if (conversion.recipe == nullptr) continue;
      const ConstantTensor& tensor = tensor_of(conversion.recipe->spec, constants);
      if (tensor.is_set)
        set(constants, tensor.dtype, reinterpret_cast<std::uintptr_t>(tensor.data));
    }
  }

  void set(Operand each, DType type, Address address) {
    operands[each].first = address * static_cast<Address>(units_per_byte(type));
    operands[each].kind = type.kind;
    operands[each].bits = static_cast<Index>(bits_of(type));
  }

  bool is_list(Operand each) const { return operands[each].bits == 0; }
  int64_t element_step(Operand each) const { return divide_up(operands[each].bits, 8); }

  // Whether the operand is at a multiple of `alignment` wherever the loops lead.
  bool is_aligned(const Nest& nest, Operand each, int64_t alignment) const {
    Address bits = moved(operands[each].first, nest.offsets[each]);
    for (const NestLoop& loop : nest.loops)
      bits |= loop.count > 1 ? static_cast<Address>(loop.steps[each]) : 0;
    return bits % static_cast<Address>(alignment) == 0;
  }

  NestOperand operands[4] = {};
};

// Takes the largest power of two up to `most` that divides a loop out of it, as a loop of its own.
NestLoop take_inner(NestLoop& loop, int64_t most) {
  const NestLoop inner{gcd(loop.count, most), loop.steps};
  loop = {loop.count / inner.count, {}};
  loop.steps.add(inner.steps, inner.count);
  return inner;
}

NestFormula formula_of(const Recipe* recipe) {
  if (recipe == nullptr) return NestFormula::move;
  const Action& action = recipe->spec.actions[0];
  if (action.kind == Action::Kind::cast) return NestFormula::cast;
  if (action.kind != Action::Kind::quantise) return NestFormula::affine;
  return action.exact ? NestFormula::quantise_by_quotient : NestFormula::quantise_by_product;
}

class NestLauncher {
 public:
  NestLauncher(const Conversion& conversion, Address src, Address dst, int64_t most_elements,
               Sink<Launch> sink)
      : conversion_(conversion),
        bases_(conversion, src, dst),
        most_elements_(greater(most_elements, nest_lanes)),
        sink_(sink) {}

  // Cuts the nest until its first loop is whole lanes, or fewer than those, its indices fit in 32
  // bits, and its listed constants fit in a launch.
  bool launch_all(Nest nest) const {
    if (nest.loops.empty()) nest.loops.push_back({1, {}});
    const int64_t run = nest.loops[0].count;
    if (run > nest_lanes && run % nest_lanes != 0) return cut(nest, 0, run - run % nest_lanes);
    int64_t elements = 1;
    for (const NestLoop& loop : nest.loops) elements *= loop.count;
    for (int i = nest.loops.size() - 1; elements > most_elements_; --i) {
      if (nest.loops[i].count > 1) return halve(nest, i);
    }
    for (const Operand constants : {of_factors, of_shifts}) {
      if (!overflows_list(nest, constants)) continue;
      const auto reach = [&](int i) {
        const NestLoop& loop = nest.loops[i];
        const bool is_one_byte = i == 0 && loop.count == 2 && has_4_bits(conversion_.to.dtype);
        return is_one_byte ? 0 : (loop.count - 1) * magnitude(loop.steps[constants]);
      };
      int furthest = 0;
      for (int i = 1; i < nest.loops.size(); ++i)
        furthest = reach(i) > reach(furthest) ? i : furthest;
      if (reach(furthest) > 0) return halve(nest, furthest);
    }
    return launch(nest);
  }

 private:
  static ByteRange entries_of(const Nest& nest, Operand constants) {
    ByteRange entries{nest.offsets[constants], nest.offsets[constants] + 1};
    for (const NestLoop& loop : nest.loops) {
      const int64_t reach = (loop.count - 1) * loop.steps[constants];
      (reach < 0 ? entries.begin : entries.end) += reach;
    }
    return entries;
  }

  bool overflows_list(const Nest& nest, Operand constants) const {
    const ByteRange entries = entries_of(nest, constants);
    return bases_.is_list(constants) && entries.end - entries.begin > max_listed_constants;
  }

  bool cut(const Nest& nest, int loop, int64_t count) const {
    Nest head = nest;
    head.loops[loop].count = count;
    return launch_all(head) && launch_all(rest_of(nest, loop, count));
  }

  // At a power of two, which keeps the rest as well aligned as the head.
  bool halve(const Nest& nest, int loop) const {
    return cut(nest, loop, ceil_power_of_two(nest.loops[loop].count) / 2);
  }

  RESTRIDE_NOINLINE bool launch(Nest nest) const {
    Launch launch;
    launch.strategy = "nest";
    launch.elements = {};
    NestJob& job = launch.job.emplace<NestJob>();
    describe_elements(nest, job);
    place_threads(nest, job);
    launch.grid = {static_cast<Index>(divide_up(job.data.count(), block_threads)), block_threads,
                   0};
    return sink_(launch);
  }

  void describe_elements(Nest& nest, NestJob& job) const {
    const DType to = conversion_.to.dtype;
    job.formula = formula_of(conversion_.recipe);
    job.is_integer = is_integer(unpacked(to));
    if (job.is_integer) {
      job.lowest = static_cast<std::int32_t>(has_4_bits(to) ? -sign_bit_of(to) : lowest_of(to));
      job.highest = static_cast<std::int32_t>(has_4_bits(to) ? job.lowest + 15 : highest_of(to));
    }
    job.padding = nest.pads_odd_runs ? conversion_.padding.bytes[0] : -1;
    for (const Operand each : all_operands) {
      job.operands[each] = bases_.operands[each];
      job.operands[each].first = moved(job.operands[each].first, nest.offsets[each]);
    }
    if (conversion_.recipe == nullptr) return;
    const TransformSpec& spec = conversion_.recipe->spec;
    job.saturates = spec.saturates;
    for (const Operand constants : {of_factors, of_shifts}) {
      if (!bases_.is_list(constants)) continue;
      auto& list = job.lists[constants - of_factors];
      if (overflows_list(nest, constants)) {
        // The two halves of a byte cannot be launched apart, so their entries are put side by side.
        const int64_t step = std::exchange(nest.loops[0].steps[constants], 1);
        for (const int half : {0, 1})
          list[half] = constant_of(spec, constants, nest.offsets[constants] + half * step);
        job.operands[constants].first = 0;
        continue;
      }
      const ByteRange entries = entries_of(nest, constants);
      for (int64_t i = entries.begin; i < entries.end; ++i)
        list[i % max_listed_constants] = constant_of(spec, constants, i);
    }
  }

  // Shares the nest's loops out among a thread's lanes, its steps, and the threads.
  void place_threads(Nest& nest, NestJob& job) const {
    NestLoop& first = nest.loops[0];
    const NestLoop lanes =
        first.count < nest_lanes ? std::exchange(first, {1, {}}) : take_inner(first, nest_lanes);
    job.lanes = static_cast<Index>(lanes.count);
    for (const Operand each : all_operands) {
      const int64_t step = bases_.element_step(each);
      job.operands[each].lane_step = lanes.steps[each];
      job.operands[each].is_vector =
          step != 0 && lanes.count == nest_lanes && lanes.steps[each] == step &&
          bases_.is_aligned(nest, each, lesser(nest_lanes * step, chunk_bytes));
    }
    const auto add_threads = [&](const NestLoop& loop) {
      job.data.add({loop.count, loop.steps[of_src], loop.steps[of_dst]});
      job.constants.add({loop.count, loop.steps[of_factors], loop.steps[of_shifts]});
    };

    NestLoop steps{1, {}};
    const int across = find_loop(nest, of_src, bases_.element_step(of_src));
    if (across > 0) {
      job.turns_words = take_words(nest, lanes, across, steps);
      add_threads(take_inner(first, turning_threads));
      add_threads(take_inner(nest.loops[across], warp_threads / turning_threads));
      if (!job.turns_words) steps = take_inner(nest.loops[across], usual_steps);
    }
    // Constants that differ by lane are costly to load, so the steps go where they stay the same.
    const bool has_lane_constants = lanes.steps[of_factors] != 0 || lanes.steps[of_shifts] != 0;
    for (NestLoop& loop : nest.loops) {
      if (steps.count == 1 && has_lane_constants && loop.steps[of_factors] == 0 &&
          loop.steps[of_shifts] == 0)
        steps = take_inner(loop, 2 * usual_steps);
    }
    for (NestLoop& loop : nest.loops) {
      if (steps.count == 1 && job.data.count() < warp_threads)
        add_threads(take_inner(loop, ceil_power_of_two(divide_up(warp_threads, job.data.count()))));
      if (steps.count == 1) steps = take_inner(loop, usual_steps);
      add_threads(loop);
    }
    job.steps = static_cast<Index>(steps.count);
    for (const Operand each : all_operands) job.operands[each].step = steps.steps[each];
  }

  // If the source is whole aligned words along the loop `across`, `steps` becomes one of those.
  bool take_words(Nest& nest, const NestLoop& lanes, int across, NestLoop& steps) const {
    const int64_t elements = 32 / bases_.operands[of_src].bits;
    const int64_t word_step = elements * bases_.element_step(of_src);
    Nest words = nest;
    const NestLoop in_word = take_inner(words.loops[across], elements);
    if (elements == 1 || in_word.count != elements || lanes.count != nest_lanes ||
        lanes.steps[of_src] % word_step != 0 || !bases_.is_aligned(words, of_src, word_step))
      return false;
    nest = words;
    steps = in_word;
    return true;
  }

  const Conversion& conversion_;
  NestBases bases_;
  int64_t most_elements_;
  Sink<Launch> sink_;
};

}  // namespace

Status check_nests_aligned(const Conversion& conversion, Address src, Address dst) {
  if (!needs_nests(conversion)) return {};
  const NestBases bases(conversion, src, dst);
  Status status;
  const auto check = [&](const Nest& nest) {
    constexpr const char* names[] = {"source", "destination", "scales", "zero points"};
    for (const Operand each : all_operands) {
      if (bases.is_list(each) || bases.is_aligned(nest, each, bases.element_step(each))) continue;
      status =
          fail(StatusCode::unsupported,
               "with 4-bit elements or block scales on a GPU, the elements of the {} must lie at "
               "multiples of their size",
               {names[each]});
    }
    return status.ok();
  };
  lower_to_nests(conversion, check, [](const Work& /*work*/) { return true; });
  return status;
}

bool launch_nest(const Conversion& conversion, const Nest& nest, Address src, Address dst,
                 const LaunchChoices& choices, Sink<Launch> sink) {
  return NestLauncher(conversion, src, dst, choices.max_launch_elements, sink).launch_all(nest);
}

}  // namespace restride::detail::gpu
