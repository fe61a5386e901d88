#include "cuda/plan/host_table.hpp"

#include "restride/detail/element/scalar.hpp"

namespace restride::detail::gpu {
namespace {

// Whether (x / divisor - offset) / scale, and the remainders of its two divisions, are 0 or normal
// floats for every x. With small integers and these constants, all lie between 2^-105 and 2^62.
bool stays_in_range(DType from, const Constants& constants) {
  const auto is_moderate = [](double value) {
    return std::abs(value) >= 0x1p-30 && std::abs(value) <= 0x1p30;
  };
  return is_integer(from) && from.bytes <= 2 && is_moderate(constants.scale) &&
         (constants.offset == 0 || is_moderate(constants.offset));
}

void fill_last_pass(const Recipe& recipe, const Channels& channels, HostTable& table) {
  const Pass& pass = recipe.passes.back();
  const DType to = recipe.to;
  const Division division = pass.scaling == Scaling::divide ? Division::in_range : Division::none;
  table.formula = {recipe.from,
                   to,
                   pass.way,
                   division,
                   pass.divisor,
                   lowest_of(to),
                   highest_of(to),
                   1 / static_cast<float>(pass.divisor),
                   recipe.spec.saturates};
  for_each_channel(recipe, pass, channels.first, channels.group.count,
                   [&](int64_t i, const Constants& constants) {
                     const int64_t source =
                         source_channel(recipe, channels.first + i) - channels.src_first;
                     table.channels[i] = {constants.offset, constants.scale,
                                          static_cast<std::uint64_t>(constants.zero_point),
                                          static_cast<std::int32_t>(source), 1};
                     if (division == Division::none) return;
                     if (stays_in_range(pass.from, constants)) {
                       table.channels[i].per_scale = 1 / static_cast<float>(constants.scale);
                     } else {
                       table.formula.division = Division::plain;
                     }
                   });
}

void fill_earlier_passes(const Recipe& recipe, const Channels& channels, HostTable& table) {
  table.earlier.count = static_cast<Index>(recipe.passes.size() - 1);
  for (int index = 0; index + 1 < recipe.passes.size(); ++index) {
    const Pass& pass = recipe.passes[index];
    auto& earlier = table.earlier.passes[index];
    earlier = {pass.divisor, pass.scaling == Scaling::divide, pass.way != Way::f64, {}, {}};
    for_each_channel(recipe, pass, channels.first, channels.group.count,
                     [&](int64_t i, const Constants& constants) {
                       earlier.offsets[i] = constants.offset;
                       earlier.scales[i] = constants.scale;
                     });
  }
}

}  // namespace

int64_t max_table_channels(const Recipe& recipe) {
  return recipe.passes.size() > 1 ? max_chain_channels : max_group_channels;
}

void fill_table(const Recipe& recipe, const Channels& channels, HostTable& table) {
  RESTRIDE_ASSERT(channels.group.count <= max_table_channels(recipe));
  table.channel_count = static_cast<Index>(channels.group.count);
  table.source_count = static_cast<Index>(channels.src_count);
  fill_last_pass(recipe, channels, table);
  fill_earlier_passes(recipe, channels, table);
  for (int64_t i = 0; i < channels.group.count; ++i) {
    if (source_channel(recipe, channels.first + i) != Transform::constant_channel) continue;
    table.channels[i] = {0, 1, constant_element(recipe, channels.first + i),
                         Transform::constant_channel, 1};
  }
}

}  // namespace restride::detail::gpu
