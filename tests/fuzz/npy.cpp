// Any bytes as a .npy file. One that is accepted must hold all the data that its layout reaches.
#include "cli/errors.hpp"
#include "cli/npy_layout.hpp"
#include "fuzz/targets.hpp"

namespace restride::fuzz {

void npy(Input& input) {
  const bool is_only_the_header = !input.ConsumeBool();
  std::string text = input.ConsumeRemainingBytesAsString();
  if (is_only_the_header) {
    const std::string length{static_cast<char>(text.size()), static_cast<char>(text.size() >> 8)};
    text = std::string("\x93NUMPY\x01") + '\0' + length + text + std::string(240, 'x');
  }
  const std::vector<char> file(text.begin(), text.end());  // With nothing after its last byte.
  try {
    const char* data = nullptr;
    const cli::NpyHeader header = cli::parse_npy({file.data(), file.size()}, data);
    const Layout layout = cli::positional_layout(header);
    if (!accepted(layout.status())) return;
    require(layout.size_bytes() <= file.data() + file.size() - data, "the array is in the file");
    const Layout plain = layout.as(detail::letters(layout.rank()));
    std::vector<char> copy(static_cast<std::size_t>(plain.size_bytes()));
    require(convert(view(data, layout), view(copy.data(), plain)).ok(), "the array converts");
  } catch (const cli::Failure& failure) {
    require(*failure.what() != '\0', "a failure has a message");
  }
}

}  // namespace restride::fuzz
