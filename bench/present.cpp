#include "present.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace restride::bench {

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string duration(double seconds) {
  if (seconds >= 1e-2) return fixed(seconds * 1e3, 1) + " ms";
  return seconds < 1e-6 ? fixed(seconds * 1e9, 0) + " ns"
                        : fixed(seconds * 1e6, seconds < 1e-4 ? 1 : 0) + " us";
}

std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : text) {
    const bool is_markup = c == '<' || c == '>' || c == '&' || c == '"' || c == '\'';
    result += is_markup ? "&#" + std::to_string(c) + ";" : std::string(1, c);
  }
  return result;
}

void print_rows(std::ostream& out, const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      out << "| " << row[i] << std::string(widths[i] + 1 - row[i].size(), ' ');
    out << "|\n";
    if (&row != &rows.front()) continue;
    for (const std::size_t width : widths) out << "|" << std::string(width + 2, '-');
    out << "|\n";
  }
}

// It has a background of its own, so that it reads on a dark page too.
std::string bar_chart(const std::string& title, const std::vector<BarGroup>& groups,
                      double full_scale) {
  constexpr int width = 720;
  constexpr int left = 170;
  constexpr int longest = 330;
  constexpr int line = 18;
  std::ostringstream body;
  const auto write = [&](int x, int y, const char* attributes, const std::string& text) {
    body << "<text x=\"" << x << "\" y=\"" << y << '"' << attributes << '>' << escaped(text)
         << "</text>\n";
  };
  int y = 26;
  write(12, y, R"( font-size="15" font-weight="bold")", title);
  for (const BarGroup& group : groups) {
    write(12, y += line + 10, R"( font-weight="bold")", group.title);
    double scale = full_scale;
    for (const Bar& bar : group.bars) scale = full_scale > 0 ? scale : std::max(scale, bar.value);
    for (const Bar& bar : group.bars) {
      const int length = scale > 0 ? static_cast<int>(longest * bar.value / scale) : 0;
      write(left - 8, y += line, R"( text-anchor="end")", bar.label);
      body << "<rect x=\"" << left << "\" y=\"" << y - 11 << "\" width=\"" << length
           << R"(" height="13" fill=")" << (bar.stands_out ? "#1f6feb" : "#afb8c1") << "\"/>\n";
      write(left + length + 6, y, "", bar.note);
    }
  }
  const std::string size = std::to_string(width) + " " + std::to_string(y + 14);
  return R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width=")" + std::to_string(width) +
         "\" viewBox=\"0 0 " + size +
         R"(" font-family="sans-serif" font-size="12" fill="#1f2328">)"
         "\n<title>" +
         escaped(title) + "</title>\n" +
         R"(<rect width="100%" height="100%" fill="white"/>)"
         "\n" +
         body.str() + "</svg>\n";
}

}  // namespace restride::bench
