// Any text as a format, with any extents, rules and reshapes. Whatever is accepted must convert.
#include "fuzz/targets.hpp"
#include "support/buffer.hpp"

namespace restride::fuzz {
namespace {

Format any_format(Input& input) {
  const std::string text = input.ConsumeRandomLengthString(80);
  Format format(text, input.ConsumeBool() ? any_number(input) : 0);
  for (int rule = 0; (rule = input.ConsumeIntegralInRange(0, 3)) != 0;) {
    const auto axis = input.ConsumeIntegral<char>();
    const int64_t value = any_number(input);
    format = rule == 1   ? format.pad(axis, value)
             : rule == 2 ? format.pitch(axis, value)
                         : format.align(axis, value);
  }
  return format;
}

// Strides of one's own may point outside the buffer, so they clear `keeps_buffer`.
Layout reshaped(Input& input, Layout layout, bool& keeps_buffer) {
  const auto any_axis = [&] { return layout.axis_name(input.ConsumeIntegralInRange(0, 12)); };
  for (int edit = 0; layout.ok() && (edit = input.ConsumeIntegralInRange(0, 7)) != 0;) {
    const char axis = any_axis();
    const int64_t first = any_number(input);
    const int64_t second = any_number(input);
    switch (edit) {
      case 1: layout = layout.crop(axis, first, second); break;
      case 2: layout = layout.step(axis, first); break;
      case 3: layout = layout.flip(axis); break;
      case 4: layout = layout.broadcast(axis != '\0' ? axis : 'Z', first); break;
      case 5: layout = layout.split(axis, std::string{axis, 'Y'}, {first, second}); break;
      case 6: layout = layout.merge(std::string{axis, any_axis()}, axis); break;
      default:
        layout = layout.with_byte_strides(any_numbers(input, layout.rank()));
        keeps_buffer = false;
    }
  }
  return layout;
}

// From the pointer to each element, in row-major order.
std::vector<int64_t> offsets_of(const Layout& layout) {
  std::vector<int64_t> offsets;
  std::vector<int64_t> coordinates(static_cast<std::size_t>(layout.rank()));
  const IntList extents = layout.extents();
  for (int64_t element = 0; element < layout.element_count(); ++element) {
    int64_t rest = element;
    for (int i = layout.rank() - 1; i >= 0; rest /= extents[i--])
      coordinates[static_cast<std::size_t>(i)] = rest % extents[i];
    offsets.push_back(layout.offset_bytes(coordinates));
  }
  return offsets;
}

// A plan between a layout and its plain form must put each element where both say that it lies.
void check_conversion(const Layout& from, const Layout& to, bool may_run) {
  const Plan plan = make_plan(from, to);
  if (!accepted(plan.status()) || !may_run || !is_small(from) || !is_small(to)) return;
  const test::Bytes src = test::random_values(from.size_bytes());
  test::Bytes dst(static_cast<std::size_t>(to.size_bytes()));
  require(plan.run(src.data(), dst.data()).ok(), "a plan runs: " + plan.describe());
  const std::vector<int64_t> sources = offsets_of(from);
  const std::vector<int64_t> destinations = offsets_of(to);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const auto element = src.begin() + sources[i];
    if (!std::equal(element, element + from.dtype().bytes, dst.begin() + destinations[i]))
      require(false, "every element arrives: " + plan.describe());
  }
}

}  // namespace

void formats(Input& input) {
  const DType type = dtype::opaque(any_number(input));
  const IntList extents = any_numbers(input, input.ConsumeIntegralInRange(0, max_rank + 1));
  const Format format = any_format(input);
  const Layout whole(type, format, extents);
  if (!accepted(whole.status())) return;
  require(whole.size_bytes() / type.bytes >= whole.element_count(), "the elements fit the size");
  require(whole.matches(format), "a layout matches its own format");

  bool keeps_buffer = true;
  const Layout layout = reshaped(input, whole, keeps_buffer);
  if (!accepted(layout.status())) return;
  const std::string recognised = layout.format();
  require(recognised.empty() || layout.matches(recognised), "a recognised format matches");
  std::string names;
  for (int i = 0; i < layout.rank(); ++i) names += layout.axis_name(i);
  check_conversion(layout, layout.as(names), keeps_buffer);
  check_conversion(layout.as(names), layout, keeps_buffer);
}

}  // namespace restride::fuzz
