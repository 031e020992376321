#include "picture/excerpt.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"

namespace ladder::picture {
namespace {

constexpr int kMostContext = 40;  // Lines, on each side.
constexpr size_t kLongestLine = 400;

// A function is taken to run from a line that is not indented to the next such.
std::set<int> with_context(const std::set<int>& wanted, const std::vector<std::string>& lines) {
  std::set<int> numbers;
  for (const int line : wanted) {
    if (line < 1 || line > std::ssize(lines)) continue;
    for (const int direction : {-1, 1}) {
      for (int at = line; at >= 1 && at <= std::ssize(lines) && std::abs(at - line) <= kMostContext;
           at += direction) {
        numbers.insert(at);
        if (lines[at - 1].find_first_not_of(" \t#") == 0) break;
      }
    }
  }
  return numbers;
}

}  // namespace

size_t Excerpts::add(const std::string& file, int line) {
  if (!lines_.contains(file)) files_.push_back(file);
  lines_[file].insert(line);
  return std::ranges::find(files_, file) - files_.begin();
}

nlohmann::json Excerpts::document() const {
  nlohmann::json sources = nlohmann::json::array();
  for (const std::string& file : files_) {
    const std::vector<std::string> lines = source_lines(file);
    nlohmann::json shown = nlohmann::json::array();
    for (const int number : with_context(lines_.at(file), lines)) {
      const std::string text = one_line(replace_all(lines[number - 1], "\t", "  "), ' ');
      shown.push_back({number, shortened(text, kLongestLine, "…")});
    }
    sources.push_back({{"name", fs::path(file).filename().string()}, {"lines", shown}});
  }
  return sources;
}

}  // namespace ladder::picture
