#include "report/text.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace ladder {

std::string source_line(const std::string& file, size_t line) {
  constexpr size_t kLongest = 100;
  const std::vector<std::string> lines = source_lines(file);
  if (line < 1 || line > lines.size()) return "";
  std::string text = lines[line - 1];
  text.erase(0, text.find_first_not_of(" \t"));
  return shortened(one_line(text, ' '), kLongest, "...");
}

std::string locations_text(const std::vector<Location>& locations) {
  Table table({"", "", ""}, {.indent = 2, .gap = 3});
  for (const Location& at : locations) {
    const std::string file = at.file.empty() ? "?" : one_line(shown(at.file));
    table.add({paint(Colour::kCyan, fmt::format("{}:{}", file, at.line)),
               source_line(at.file, at.line), at.note});
  }
  return table.body();
}

std::string findings_text(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    const std::string label = finding.is_error
                                  ? paint(Colour::kRed, "error[" + finding.kind + "]")
                                  : paint(Colour::kYellow, "warning[" + finding.kind + "]");
    text += fmt::format("{}: {}\n{}", label, paint(Colour::kBold, finding.message),
                        locations_text(finding.locations));
    if (!finding.cure.empty()) text += "  " + finding.cure + "\n";
    if (finding.repeats > 0) {
      text += fmt::format("  (and {} more like it)\n", grouped(finding.repeats));
    }
    text += '\n';
  }
  return text;
}

std::string explanation_text(const std::vector<std::string>& sentences) {
  std::string text;
  for (const std::string& sentence : sentences) text += one_line(sentence) + '\n';
  return text;
}

std::string counts_text(const Counts& counts, const std::string& also) {
  Table table({"count", ">"});
  for (const CountName& field : kCountNames) {
    const uint64_t count = counts.*field.count;
    if ((count > 0 && field.in_table) || field.name == also)
      table.add({field.label, grouped(count)});
    if (count > 0 && field.count == &Counts::warp_instructions) {
      const double lanes = 1.0 * counts.thread_instructions / count;
      table.add({"active lanes an instruction", fmt::format("{:.1f}", lanes)});
    }
  }
  return table.text();
}

}  // namespace ladder
