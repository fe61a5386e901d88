#include "support/tensor_model.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace restride::test {
namespace {

std::vector<TermModel> parse(const std::string& format) {
  std::vector<TermModel> terms;
  int64_t block = 0;
  for (const char c : format) {
    if (std::isdigit(c) != 0) {
      block = block * 10 + (c - '0');
    } else {
      terms.push_back({static_cast<char>(std::toupper(c)), std::exchange(block, 0)});
    }
  }
  return terms;
}

std::string spell(const std::vector<TermModel>& terms) {
  std::string text;
  for (const TermModel& term : terms) {
    if (term.block != 0) text += std::to_string(term.block);
    text += term.block != 0 ? static_cast<char>(std::tolower(term.axis)) : term.axis;
  }
  return text;
}

int64_t round_up(int64_t value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

Offsets all_slots(const AxisModel& axis) {
  Offsets slots = axis.padding_before;
  slots.insert(slots.end(), axis.elements.begin(), axis.elements.end());
  slots.insert(slots.end(), axis.padding_after.begin(), axis.padding_after.end());
  return slots;
}

using OffsetPairs = std::vector<std::pair<Offsets, Offsets>>;

void walk(const OffsetPairs& axes, std::size_t axis, int64_t src, int64_t dst,
          const std::function<void(int64_t, int64_t)>& visit) {
  if (axis == axes.size()) return visit(src, dst);
  const int64_t* src_offsets = axes[axis].first.data();
  const int64_t* dst_offsets = axes[axis].second.data();
  const bool is_last = axis + 1 == axes.size();
  for (std::size_t i = 0, count = axes[axis].first.size(); i < count; ++i) {
    if (is_last) {
      visit(src + src_offsets[i], dst + dst_offsets[i]);
    } else {
      walk(axes, axis + 1, src + src_offsets[i], dst + dst_offsets[i], visit);
    }
  }
}

}  // namespace

TensorModel::TensorModel(int64_t bytes_per_element, const std::vector<TermModel>& terms,
                         const Extents& extents)
    : element_bytes(bytes_per_element), history(spell(terms)) {
  Format format(history);
  // The offsets of an axis's slots, growing by one term at a time from the innermost.
  std::map<char, Offsets> slots;
  int64_t stride = element_bytes;
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
    const Offsets inner = slots.count(term->axis) != 0 ? slots[term->axis] : Offsets{0};
    const auto inner_size = static_cast<int64_t>(inner.size());
    int64_t size = term->block;
    if (term->block == 0) {
      size =
          round_up(round_up(extents.at(term->axis), term->pad_multiple), inner_size) / inner_size;
      stride += term->gap_bytes;
      if (term->pad_multiple != 1) {
        format = format.pad(term->axis, term->pad_multiple);
        history += std::string(" pad ") + term->axis + std::to_string(term->pad_multiple);
      }
      if (term->gap_bytes != 0) {
        format = format.pitch(term->axis, stride);
        history += std::string(" pitch ") + term->axis + std::to_string(stride);
      }
    }
    slots[term->axis].clear();
    for (int64_t i = 0; i < size; ++i) {
      for (const int64_t offset : inner) slots[term->axis].push_back(i * stride + offset);
    }
    stride *= std::max<int64_t>(size, 1);
  }

  Offsets listed;
  for (const TermModel& term : terms) {
    if (term.block != 0) continue;
    const Offsets& all = slots[term.axis];
    const auto end = all.begin() + extents.at(term.axis);
    axes[term.axis] = {{all.begin(), end}, {}, {end, all.end()}};
    listed.push_back(extents.at(term.axis));
    history += " " + std::to_string(listed.back());
  }
  layout = Layout(dtype::opaque(element_bytes), format, listed);
}

TensorModel::TensorModel(int64_t bytes_per_element, const std::string& format,
                         const Extents& extents)
    : TensorModel(bytes_per_element, parse(format), extents) {}

TensorModel& TensorModel::crop(char axis, int64_t begin, int64_t end) {
  AxisModel& model = axes.at(axis);
  if (begin > 0 || begin == end) model.padding_before.clear();
  if (end < extent(axis) || begin == end) model.padding_after.clear();
  model.elements = Offsets(model.elements.begin() + begin, model.elements.begin() + end);
  layout = layout.crop(axis, begin, end);
  history += std::string(" crop ") + axis + std::to_string(begin) + ":" + std::to_string(end);
  return *this;
}

TensorModel& TensorModel::step(char axis, int64_t step) {
  AxisModel& model = axes.at(axis);
  Offsets kept;
  for (int64_t i = 0; i < extent(axis); i += step) kept.push_back(model.elements.begin()[i]);
  if (step != 1) model = {kept, {}, {}};
  layout = layout.step(axis, step);
  history += std::string(" step ") + axis + std::to_string(step);
  return *this;
}

TensorModel& TensorModel::flip(char axis) {
  AxisModel& model = axes.at(axis);
  std::reverse(model.elements.begin(), model.elements.end());
  std::swap(model.padding_before, model.padding_after);
  layout = layout.flip(axis);
  history += std::string(" flip ") + axis;
  return *this;
}

TensorModel& TensorModel::broadcast(char axis, int64_t extent) {
  const int64_t offset = axes.count(axis) != 0 ? axes[axis].elements.at(0) : 0;
  axes[axis] = {Offsets(static_cast<std::size_t>(extent), offset), {}, {}};
  layout = layout.broadcast(axis, extent);
  history += std::string(" broadcast ") + axis + std::to_string(extent);
  return *this;
}

std::pair<int64_t, int64_t> TensorModel::span() const {
  std::pair<int64_t, int64_t> bytes{0, element_bytes};
  for (const auto& [name, axis] : axes) {
    if (axis.elements.empty()) return {0, 0};
    const Offsets slots = all_slots(axis);
    bytes.first += *std::min_element(slots.begin(), slots.end());
    bytes.second += *std::max_element(slots.begin(), slots.end());
  }
  return bytes;
}

void for_each_element(const TensorModel& from, const TensorModel& to,
                      const std::function<void(int64_t, int64_t)>& visit) {
  OffsetPairs axes;
  for (const auto& [name, axis] : to.axes) {
    const bool shared = from.axes.count(name) != 0;
    axes.emplace_back(shared ? from.axes.at(name).elements : Offsets{0}, axis.elements);
  }
  for (const auto& [name, axis] : from.axes) {
    if (to.axes.count(name) == 0) axes.emplace_back(axis.elements, Offsets{0});
  }
  walk(axes, 0, 0, 0, visit);
}

void for_each_slot(const TensorModel& tensor, const std::function<void(int64_t)>& visit) {
  OffsetPairs axes;
  for (const auto& [name, axis] : tensor.axes) axes.emplace_back(all_slots(axis), all_slots(axis));
  walk(axes, 0, 0, 0, [&](int64_t offset, int64_t /*same*/) { visit(offset); });
}

}  // namespace restride::test
