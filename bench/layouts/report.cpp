#include "layouts/report.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "cli/npy_layout.hpp"
#include "present.hpp"

namespace restride::bench {
namespace {

constexpr const char* conversions_caption =
    "Converting from each row's layout to each column's. The diagonal is a plain copy.";
constexpr const char* no_consumers =
    "The consumers need the axes N, C, H and W, and more than one pixel, so none was timed.";

std::string consumers_caption(const Study& study) {
  return "One layer in each layout. The detour is the conversion from " + study.layouts[0].name +
         ", and back if the layer's result is a tensor.";
}

std::string verdict(const Study& study, const ConsumerTimes& consumer, std::size_t layout) {
  if (layout == 0 || consumer.by_layout[layout].seconds == 0) return "";
  if (consumer.by_layout[0].seconds == 0) return "is needed";
  const int64_t layers = study.layers_to_pay(consumer, layout);
  return layers == 0 ? "never pays"
                     : "pays from " + std::to_string(layers) + (layers == 1 ? " layer" : " layers");
}

std::vector<Row> conversion_rows(const Study& study) {
  std::vector<Row> rows{{"from \\ to"}};
  for (std::size_t from = 0; from < study.layouts.size(); ++from) {
    rows[0].push_back(study.layouts[from].name);
    rows.push_back({study.layouts[from].name});
    for (const double seconds : study.conversion_seconds[from])
      rows.back().push_back(duration(seconds));
  }
  return rows;
}

std::vector<Row> consumer_rows(const Study& study) {
  std::vector<Row> rows{{"layer", "layout", "time", "detour", "converting", "kernel"}};
  for (const ConsumerTimes& consumer : study.consumers) {
    for (std::size_t i = 0; i < study.layouts.size(); ++i) {
      const ConsumerTime& time = consumer.by_layout[i];
      rows.push_back({i == 0 ? consumer.name : "", study.layouts[i].name,
                      time.seconds == 0 ? "-" : duration(time.seconds),
                      i == 0 ? "" : duration(study.detour_seconds(consumer, i)),
                      verdict(study, consumer, i), time.note});
    }
  }
  return rows;
}

std::string conversion_chart(const Study& study) {
  std::vector<BarGroup> groups;
  double longest = 0;
  for (std::size_t from = 0; from < study.layouts.size(); ++from) {
    groups.push_back({"from " + study.layouts[from].name, {}});
    for (std::size_t to = 0; to < study.layouts.size(); ++to) {
      const double seconds = study.conversion_seconds[from][to];
      groups.back().bars.push_back({from == to ? "a plain copy" : "to " + study.layouts[to].name,
                                    seconds, duration(seconds), from != to});
      longest = std::max(longest, seconds);
    }
  }
  return bar_chart("Time to convert (shorter is better)", groups, longest);
}

std::string consumer_chart(const Study& study) {
  std::vector<BarGroup> groups;
  for (const ConsumerTimes& consumer : study.consumers) {
    double best = 1e9;
    for (const ConsumerTime& time : consumer.by_layout)
      best = time.seconds != 0 ? std::min(best, time.seconds) : best;
    groups.push_back({consumer.name, {}});
    for (std::size_t i = 0; i < study.layouts.size(); ++i) {
      const ConsumerTime& time = consumer.by_layout[i];
      const std::string advice = verdict(study, consumer, i);
      const std::string note =
          time.seconds == 0
              ? time.note
              : duration(time.seconds) + (advice.empty() ? "" : ", converting " + advice);
      groups.back().bars.push_back(
          {study.layouts[i].name, time.seconds, note, time.seconds == best});
    }
  }
  return bar_chart("Time for one layer (the fastest layout is blue)", groups, 0);
}

void print_html_table(std::ostream& out, const std::string& caption, const std::vector<Row>& rows) {
  out << "<p>" << escaped(caption) << "</p>\n<table>\n";
  for (const Row& row : rows) {
    const char* cell = &row == &rows.front() ? "th" : "td";
    out << "<tr>";
    for (const std::string& text : row)
      out << '<' << cell << '>' << escaped(text) << "</" << cell << '>';
    out << "</tr>\n";
  }
  out << "</table>\n";
}

// Names come from formats that have been parsed, so they hold no control characters.
std::string json(const std::string& text) {
  std::ostringstream out;
  out << std::quoted(text);
  return out.str();
}

// Calls `print(i)` for each item of a JSON array.
template <class Print>
void print_array(std::ostream& out, std::size_t count, const char* separator, Print print) {
  out << '[';
  for (std::size_t i = 0; i < count; ++i) {
    out << (i == 0 ? "" : ",") << separator;
    print(i);
  }
  out << ']';
}

void print_json(std::ostream& out, const Study& study) {
  const Layout& first = study.layouts[0].layout;
  const std::size_t count = study.layouts.size();
  const auto number_or_null = [&](auto number) { number != 0 ? out << number : out << "null"; };
  out << "{\"dtype\": " << json(dtype::name(first.dtype()))
      << ", \"axes\": " << json(cli::axis_names(first)) << ", \"shape\": ";
  print_array(out, static_cast<std::size_t>(first.rank()), "",
              [&](std::size_t i) { out << first.extents()[static_cast<int>(i)]; });
  out << ", \"threads\": " << study.threads << ",\n   \"conversions\": ";
  print_array(out, count * count, "\n    ", [&](std::size_t i) {
    out << "{\"from\": " << json(study.layouts[i / count].name)
        << ", \"to\": " << json(study.layouts[i % count].name)
        << ", \"seconds\": " << study.conversion_seconds[i / count][i % count] << '}';
  });
  out << ",\n   \"consumers\": ";
  print_array(out, study.consumers.size() * count, "\n    ", [&](std::size_t i) {
    const ConsumerTimes& consumer = study.consumers[i / count];
    out << "{\"name\": " << json(consumer.name)
        << ", \"layout\": " << json(study.layouts[i % count].name) << ", \"seconds\": ";
    number_or_null(consumer.by_layout[i % count].seconds);
    out << ", \"detour_seconds\": " << study.detour_seconds(consumer, i % count)
        << ", \"layers_to_pay\": ";
    number_or_null(study.layers_to_pay(consumer, i % count));
    out << ", \"note\": " << json(consumer.by_layout[i % count].note) << '}';
  });
  out << '}';
}

}  // namespace

std::string as_tables(const std::vector<Study>& studies) {
  std::ostringstream out;
  for (const Study& study : studies) {
    out << "# " << study.title() << "\n\n" << conversions_caption << "\n\n";
    print_rows(out, conversion_rows(study));
    out << '\n' << (study.consumers.empty() ? no_consumers : consumers_caption(study)) << "\n\n";
    if (study.consumers.empty()) continue;
    print_rows(out, consumer_rows(study));
    out << '\n';
  }
  return out.str();
}

std::string as_json(const std::vector<Study>& studies) {
  std::ostringstream out;
  out << std::setprecision(17) << "{\"restride\": " << json(RESTRIDE_VERSION_STRING)
      << ", \"studies\": ";
  print_array(out, studies.size(), "\n  ", [&](std::size_t i) { print_json(out, studies[i]); });
  out << "}\n";
  return out.str();
}

std::string as_html(const std::vector<Study>& studies) {
  std::ostringstream out;
  out << R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Which layout?</title>
<style>
body { font: 15px sans-serif; color: #1f2328; background: white; max-width: 60em; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; font-size: 13px; margin-bottom: 2em; }
th, td { border-bottom: 1px solid #d1d9e0; padding: 4px 10px; text-align: left; }
td:not(:first-child):not(:last-child) { white-space: nowrap; }
svg { max-width: 100%; }
</style>
<h1>Which layout?</h1>
<p>Measured by restride-bench )" RESTRIDE_VERSION_STRING ". Each time is a median.</p>\n";
  for (const Study& study : studies) {
    out << "<h2>" << escaped(study.title()) << "</h2>\n";
    if (study.consumers.empty()) {
      out << "<p>" << no_consumers << "</p>\n";
    } else {
      out << consumer_chart(study);
      print_html_table(out, consumers_caption(study), consumer_rows(study));
    }
    out << conversion_chart(study);
    print_html_table(out, conversions_caption, conversion_rows(study));
  }
  out << "</html>\n";
  return out.str();
}

}  // namespace restride::bench
