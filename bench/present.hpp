// Figures as text, Markdown tables and charts.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace restride::bench {

std::string fixed(double value, int decimals);
std::string duration(double seconds);

// For HTML and SVG.
std::string escaped(const std::string& text);

using Row = std::vector<std::string>;

// The first row is the heading.
void print_rows(std::ostream& out, const std::vector<Row>& rows);

struct Bar {
  std::string label;
  double value;
  std::string note;  // Written after the bar.
  bool stands_out;
};

struct BarGroup {
  std::string title;
  std::vector<Bar> bars;
};

// An SVG image of horizontal bars. With a `full_scale` all groups share it; with 0 each has its
// own.
std::string bar_chart(const std::string& title, const std::vector<BarGroup>& groups,
                      double full_scale);

}  // namespace restride::bench
