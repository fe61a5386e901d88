#include "support/random_tensor.hpp"

#include <cstring>

namespace restride::test {
namespace {

std::vector<TermModel> random_terms(Random& random, const Extents& extents, int64_t element_bytes,
                                    Features features, bool in_order) {
  std::vector<TermModel> terms;
  for (const auto& [name, extent] : extents) terms.push_back({name});
  if (!in_order) random.shuffle(terms);
  if (terms.empty()) return terms;
  if (features.strides && random.one_in(3)) {
    terms[random.index(terms.size())].gap_bytes =
        random.pick({element_bytes, random.between(1, 70)});
  }
  if (!features.blocks) return terms;
  if (random.one_in(3)) {
    terms[random.one_in(2) ? terms.size() - 1 : random.index(terms.size())].pad_multiple =
        random.pick<int64_t>({2, 4, 8, 16, 5});
  }
  int64_t block_elements = 1;
  for (int64_t blocks = random.between(0, 3); blocks > 0 && block_elements <= 16; --blocks) {
    const std::size_t owner = random.index(terms.size());
    const auto size = random.pick<int64_t>({2, 4, 8, 16, 32, 3, 6, 7, 48, 1});
    const std::size_t position =
        random.one_in(4) ? owner + 1 + random.index(terms.size() - owner) : terms.size();
    terms.insert(terms.begin() + static_cast<std::ptrdiff_t>(position), {terms[owner].axis, size});
    block_elements *= size;
  }
  return terms;
}

}  // namespace

Extents random_extents(Random& random, int64_t rank, int64_t most_elements) {
  std::string names = "ABCDEFGHIJKL";
  names.resize(static_cast<std::size_t>(rank));
  random.shuffle(names);
  Extents extents;
  for (const char name : names) {
    const int64_t wanted =
        rank > 6 ? random.between(1, 3)
                 : random.pick({random.between(1, 4), random.between(1, 17), random.between(14, 70),
                                random.between(60, 600), int64_t{1} << random.between(1, 7)});
    extents[name] = std::min(wanted, std::max<int64_t>(most_elements, 2));
    most_elements /= extents[name];
  }
  return extents;
}

TensorModel random_tensor(Random& random, const Extents& extents, int64_t element_bytes,
                          Features features, bool in_order, bool is_source) {
  enum class Edit { none, crop, step, broadcast };
  struct Choice {
    Edit edit;
    int64_t begin;
    int64_t step;
  };
  for (;;) {
    Extents stored = extents;
    std::map<char, Choice> choices;
    int edits_left = features.strides ? 2 : 0;
    for (auto& [name, extent] : stored) {
      Choice& choice = choices[name] = {Edit::none, 0, 1};
      if (edits_left == 0 || !random.one_in(4)) continue;
      --edits_left;
      choice = {random.pick({Edit::crop, Edit::step, is_source ? Edit::broadcast : Edit::crop}),
                random.between(0, 5), random.pick<int64_t>({2, 2, 3, 4})};
      if (choice.edit == Edit::crop) extent += choice.begin + random.between(0, 2);
      if (choice.edit == Edit::step) extent = choice.begin + (extent - 1) * choice.step + 1;
      if (choice.edit == Edit::broadcast) extent = 1;
    }
    TensorModel tensor(element_bytes,
                       random_terms(random, stored, element_bytes, features, in_order), stored);
    for (const auto& [name, choice] : choices) {
      if (features.strides && random.one_in(6)) tensor.flip(name);
      if (choice.edit == Edit::crop)
        tensor.crop(name, choice.begin, choice.begin + extents.at(name));
      if (choice.edit == Edit::step)
        tensor.crop(name, choice.begin, stored[name]).step(name, choice.step);
      if (choice.edit == Edit::broadcast) tensor.broadcast(name, extents.at(name));
    }
    // A step that straddles blocks is rightly refused; any other failure is left for the test.
    const bool straddles = std::strstr(tensor.layout.status().message(), "step:") != nullptr &&
                           tensor.layout.status().code() == StatusCode::unsupported;
    const int64_t unused_bytes =
        tensor.layout.size_bytes() - tensor.layout.element_count() * element_bytes;
    if (!straddles && unused_bytes < 600'000) return tensor;
  }
}

}  // namespace restride::test
